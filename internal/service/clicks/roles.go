// Package clicks counts visits off the request's path, flushes them to the
// store in batches that are safe to repeat, and reads them back as statistics.
package clicks

import (
	"context"
	"time"

	"ringlet/internal/link"
)

// Subject is what clicks are counted for: a link, a workspace, or one of its tags.
type Subject [17]byte

const (
	kindLink      = 'l'
	kindTag       = 't'
	kindWorkspace = 'w'
	kindUncounted = 'u'
)

// OfLink returns a link's subject. It goes by ID, so a code that passes to a new link starts at zero.
func OfLink(id link.ID) Subject { return newSubject(kindLink, id) }

// OfTag returns a tag's subject.
func OfTag(workspace, tag string) Subject {
	return newSubject(kindTag, link.NewTerm(workspace, link.ByTag, tag))
}

// OfWorkspace returns a workspace's subject.
func OfWorkspace(workspace string) Subject {
	return newSubject(kindWorkspace, link.NewTerm(workspace, link.All, ""))
}

// IsTag reports whether the subject is a tag's.
func (s Subject) IsTag() bool { return s[0] == kindTag }

// Link returns the ID of the link that the subject stands for, if it is a link's.
func (s Subject) Link() (id link.ID, isLink bool) { return link.ID(s[1:]), s[0] == kindLink }

func newSubject(kind byte, name [16]byte) (s Subject) {
	s[0] = kind
	copy(s[1:], name[:])
	return s
}

// Quarter numbers the quarters of an hour since 1970. Every time zone's days
// and hours are made of whole ones.
type Quarter int32

const (
	quarterSeconds = 15 * 60
	// QuartersPerDay is the length of a day in UTC.
	QuartersPerDay = 96
)

// QuarterOf returns the quarter that holds a time.
func QuarterOf(t time.Time) Quarter { return Quarter(max(t.Unix(), 0) / quarterSeconds) }

// Time returns the quarter's start.
func (q Quarter) Time() time.Time { return time.Unix(int64(q)*quarterSeconds, 0).UTC() }

// Day returns the first quarter of the same day in UTC.
func (q Quarter) Day() Quarter { return q - q%QuartersPerDay }

// Span is the quarters from From up to, but without, To.
type Span struct{ From, To Quarter }

func (s Span) holds(q Quarter) bool { return s.From <= q && q < s.To }

func (s Span) holdsDay(q Quarter) bool { return s.From <= q.Day() && q.Day()+QuartersPerDay <= s.To }

// Edges returns the parts of the span that are not whole days.
func (s Span) Edges() (edges []Span) {
	whole := Span{(s.From + QuartersPerDay - 1).Day(), s.To.Day()}
	if whole.From > whole.To {
		whole = Span{s.To, s.To}
	}
	for _, edge := range []Span{{s.From, whole.From}, {whole.To, s.To}} {
		if edge.From < edge.To {
			edges = append(edges, edge)
		}
	}
	return edges
}

// Count is a number of visits.
type Count struct{ People, Bots int64 }

// Add adds another count.
func (c *Count) Add(other Count) { c.People, c.Bots = c.People+other.People, c.Bots+other.Bots }

// LateAfter is how long a click may wait before its batch is [Batch.Late].
const LateAfter = 10 * time.Second

// Batch is what one run of a node counted between two flushes. A source offers
// the same batch until it is stored, and only then the next.
//
// A [Spool] stores a batch and its entries by the names of their fields.
type Batch struct {
	Source, Sequence int64
	// Late says that the batch has waited so long that its links may have been purged or replaced.
	Late bool
	// Entries has one for each subject, in order of subject.
	Entries []Entry

	spooled bool
}

// Spooled reports whether the batch comes from a [Spool], and so may have been offered by an earlier run.
func (b *Batch) Spooled() bool { return b.spooled }

// Entry is a subject's clicks in a batch.
type Entry struct {
	Subject Subject
	// Key is where a link was when it was clicked, and zero for any other subject.
	Key   link.Key
	Count Count
	// Detail is for a [Folder], and is passed back in [History.Details].
	Detail []byte
	// Stored may be set by a store that fails part of the way, to skip the entry next time.
	Stored bool

	// tagged is the link at its last click, if it had tags. A spool does not keep it.
	tagged *link.Label
}

// Record returns what is known of a link's record at its last click: its ID and key, and if it had tags what its postings are made of.
func (e *Entry) Record() link.Record {
	r := link.Record{Key: e.Key}
	r.ID, _ = e.Subject.Link()
	if e.tagged == nil {
		return r
	}
	r.Workspace = e.tagged.Workspace
	r.Tags = e.tagged.Tags
	r.Revision = e.tagged.Revision
	if e.tagged.PurgeAt != 0 {
		r.PurgeAt = time.UnixMilli(e.tagged.PurgeAt)
	}
	return r
}

// Row names a roll-up of a subject's details: a quarter's, or a day's.
type Row struct {
	Day   bool
	Start Quarter
}

// Expiry returns when a row may go. A day's rows go together, so that its parts add up.
func (r Row) Expiry(retention time.Duration) time.Time {
	return (r.Start.Day() + QuartersPerDay).Time().Add(retention)
}

// History is what one region has of a subject, as it stood at one moment.
type History struct {
	// Region is empty for the only region of the embedded store.
	Region string
	Total  Count
	// Rows has the days that a span touches, and the quarters of its edges.
	Rows map[Row][]byte
	// Details have not been folded into rows yet.
	Details [][]byte
}

// Writer is the store's role in counting.
type Writer interface {
	// AddClicks stores a batch, which counts once however often, and however late, it is offered.
	// Soon after, the links that people opened are posted under their [link.Record.ClickedTerms], and stay so through every change.
	AddClicks(ctx context.Context, batch *Batch) error
}

// Recogniser is the store's role when a batch that it was offered is to go to another store.
type Recogniser interface {
	// MarkStored sets [Entry.Stored] on the entries of a batch that this region has counted.
	MarkStored(ctx context.Context, batch *Batch) error
}

// Reader is the store's role in reporting. No call gets slower with the number of clicks.
type Reader interface {
	// ClickTotals returns each subject's count in all regions, for its whole life.
	ClickTotals(ctx context.Context, subjects []Subject) ([]Total, error)
	// ClickHistory returns a subject's history in each region, without what is damaged.
	ClickHistory(ctx context.Context, subject Subject, span Span) ([]History, error)
	// CountTagged returns how many links have a tag, or have it and were opened, given the term of that list.
	CountTagged(ctx context.Context, term link.Term) (int64, error)
	// CountPosted is CountTagged without reading any link, so it may count a stale posting.
	CountPosted(ctx context.Context, term link.Term) (int64, error)
	// SumImported returns the imported clicks of the links that have a tag, given its term.
	SumImported(ctx context.Context, term link.Term) (int64, error)
	// DamagedClickRows returns how often a read or a fold has skipped a damaged row.
	DamagedClickRows() uint64
}

// Event is one click, as it is streamed. Its JSON is a released format.
type Event struct {
	// ID is unique to the click, and the same if it is delivered again.
	ID        string    `json:"id"`
	Time      time.Time `json:"time"`
	Workspace string    `json:"workspace"`
	Domain    string    `json:"domain"`
	Code      string    `json:"code"`
	Ref       string    `json:"ref"`
	Tags      []string  `json:"tags"`
	Country   string    `json:"country"`
	Device    string    `json:"device"`
	Browser   string    `json:"browser"`
	Referrer  string    `json:"referrer"`
	Region    string    `json:"region"`
	Bot       bool      `json:"bot"`
	System    string    `json:"system"`
	// Destination is as the link has it, without a forwarded query.
	Destination string `json:"destination"`
}

// Stream is given every click, by one goroutine.
type Stream interface {
	// Send must neither block nor keep the event.
	Send(event *Event)
}
