package links

import (
	"context"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

const (
	// maxRead is the most postings that are read from a list at once.
	maxRead = 1000
	// leapsPerRead is about how many records cost as much as one more read of a list.
	leapsPerRead = 24
)

// A set is the postings of some lists, combined. It is walked from the newest down, and looks only at what has been read.
type set interface {
	// peek returns a bound, at most below, such that the set has nothing from there up to below. The posting is the set's
	// next one, just under the bound. If it is nil, the lists that stand at the bound must be read further.
	peek(below link.ID) (link.ID, *link.Posting)
}

// listReader is the set of one list.
type listReader struct {
	list List
	// below is where it stands, and unread is what has been read under that.
	below  link.ID
	unread []link.Posting
	ended  bool
	// size is how many postings the next read asks for.
	size int
}

func (r *listReader) peek(below link.ID) (link.ID, *link.Posting) {
	if below.Compare(r.below) < 0 {
		r.below = below
	}
	for len(r.unread) > 0 && r.unread[0].ID.Compare(r.below) >= 0 {
		r.unread = r.unread[1:]
	}
	if len(r.unread) > 0 {
		return r.unread[0].ID.Successor(), &r.unread[0]
	}
	if r.ended {
		return link.ID{}, nil
	}
	return r.below, nil
}

func (r *listReader) read(ctx context.Context) (err error) {
	below := r.below
	if below == link.MaxID() {
		below = link.ID{}
	}
	r.unread, err = r.list(ctx, below, r.size)
	r.ended = len(r.unread) < r.size
	r.size = min(max(4*r.size, 100), maxRead)
	return err
}

// union has the postings of any of its sets.
type union []set

func (u union) peek(below link.ID) (bound link.ID, next *link.Posting) {
	for _, s := range u {
		b, p := s.peek(below)
		if order := b.Compare(bound); order > 0 || order == 0 && p != nil {
			bound, next = b, p
		}
	}
	return bound, next
}

// intersection has the postings of all of its sets, and some more, since records are checked anyway. Each set leaps over
// what another lacks. Of equal reads, that of the rarest list reaches furthest, and where only it is known, its postings
// are given unconfirmed. The others are read further only if they have ruled out enough to pay for that.
type intersection struct {
	sets []set
	// required is one of the sets, or nil. No record tells whether it has a link, so it must confirm each posting.
	required set
	// leaps counts the postings that were ruled out lately. Each read halves it.
	leaps int
}

func (x *intersection) peek(below link.ID) (link.ID, *link.Posting) {
	var next *link.Posting
	var waits bool
	for agreed, i := 0, 0; agreed < len(x.sets); i++ {
		s := x.sets[i%len(x.sets)]
		bound, p := s.peek(below)
		if bound != below {
			if next != nil {
				x.leaps++
			}
			below, next, waits, agreed = bound, nil, false, 0
		}
		agreed++
		if p != nil {
			next = p
		} else if s == x.required || x.leaps >= leapsPerRead {
			waits = true
		}
	}
	if waits {
		return below, nil
	}
	return below, next
}

// candidates walks the lists that a filter names.
type candidates struct {
	all           set
	readers       []*listReader
	intersections []*intersection
	// below is how far the walk has come, and floor where it ends.
	below, floor link.ID
	// firstSize is the size of each list's first read.
	firstSize int
	// postingsRead counts what the lists have given, and ruledOut the candidates that were dropped without their records.
	postingsRead, ruledOut int
}

func (c *candidates) newReader(list List) *listReader {
	r := &listReader{list: list, below: c.below, size: c.firstSize}
	c.readers = append(c.readers, r)
	return r
}

func (c *candidates) newIntersection(sets ...set) *intersection {
	x := &intersection{sets: sets}
	c.intersections = append(c.intersections, x)
	return x
}

func (c *candidates) ended() bool { return c.below.Compare(c.floor) <= 0 }

// next returns up to limit postings. It reads lists at most once, so it may return none before the end.
func (c *candidates) next(ctx context.Context, limit int) ([]link.Posting, error) {
	if postings := c.take(limit); len(postings) > 0 || c.ended() {
		return postings, nil
	}
	if err := c.read(ctx); err != nil {
		return nil, err
	}
	return c.take(limit), nil
}

func (c *candidates) take(limit int) (postings []link.Posting) {
	for {
		var next *link.Posting
		c.below, next = c.all.peek(c.below)
		if next == nil || c.ended() || len(postings) == limit {
			return postings
		}
		postings = append(postings, *next)
		c.below = next.ID
	}
}

// read reads, all at once, the lists that hold the walk up.
func (c *candidates) read(ctx context.Context) error {
	var waiting []*listReader
	for _, r := range c.readers {
		if !r.ended && len(r.unread) == 0 && r.below == c.below {
			waiting = append(waiting, r)
		}
	}
	err := fanout.Each(len(waiting), parallelism, func(i int) error { return waiting[i].read(ctx) })
	for _, r := range waiting {
		c.postingsRead += len(r.unread)
	}
	for _, x := range c.intersections {
		x.leaps /= 2
	}
	return err
}
