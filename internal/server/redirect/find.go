package redirect

import (
	"errors"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/server/listener"
	"ringlet/internal/service/access"
	"ringlet/internal/service/resolve"
	"ringlet/internal/visitor"
)

const (
	// An address that has used up its unknown codes still has its lookups made, so
	// that known links work. But those that find nothing are paced at floodPace a
	// second, and one whose turn is more than floodMaxWait away is refused.
	floodPace    = 500
	floodMaxWait = 2 * time.Second

	// lookupCost is about what a lookup costs the processor.
	lookupCost = 20 * time.Microsecond
)

var (
	errFlood      = errors.New("too many unknown codes")
	errClientLeft = errors.New("the visitor has left")
)

// finder decides which link a path means, and holds back those who guess codes.
type finder struct {
	resolver      *resolve.Resolver
	cpu           *admission.CPU
	unknown, pace *access.Throttle
}

func newFinder(cfg *Config) finder {
	f := finder{resolver: cfg.Resolver, cpu: cfg.CPU, unknown: access.NewThrottle(cfg.UnknownPerMinute, time.Minute)}
	if f.unknown != nil {
		f.pace = access.NewThrottle(1, time.Second/floodPace)
	}
	return f
}

// match is the link that a path means. Its entry is nil if there is none.
type match struct {
	entry *resolve.Entry
	key   link.Key
	// glued and preview are those of the spelling that matched.
	glued, preview bool
	otherCase      bool
}

func (f *finder) find(ctx *fasthttp.RequestCtx, key link.Key, v *visitor.Visitor) (match, error) {
	if entry := f.resolver.Recall(key); entry != nil {
		return match{entry: entry, key: key}, nil
	}
	if link.Reserved(key.Code) {
		return match{}, nil
	}
	client := v.Address()
	flooding := f.unknown.Wait(client) > 0
	if flooding {
		wait, booked := f.pace.Take(client, floodMaxWait)
		if !booked {
			return match{}, errFlood
		}
		time.Sleep(wait)
	}
	found, err := f.search(ctx, key, !flooding)
	if err == nil && found.entry == nil {
		if _, allowed := f.unknown.Take(client, 0); !allowed {
			err = errFlood
		}
	} else if flooding {
		f.pace.Refund(client)
	}
	// The store may have been slow, and a redirect that reaches nobody is no click.
	if err == nil && listener.ClientLeft(ctx) {
		err = errClientLeft
	}
	return found, err
}

// search is [finder.lookUp] once the visitor has had a turn on the processor.
func (f *finder) search(ctx *fasthttp.RequestCtx, exact link.Key, anyCase bool) (found match, err error) {
	possible := spellings(exact.Code)
	if len(possible) == 0 {
		return found, nil
	}
	if err := f.cpu.Admit(admission.Visits, lookupCost); err != nil {
		return found, err
	}
	if listener.ClientLeft(ctx) {
		return found, errClientLeft
	}
	return f.lookUp(exact.Domain, possible, anyCase)
}

// lookUp tries each spelling of a path, and then, if allowed, the last one in any letter case.
func (f *finder) lookUp(domain link.DomainID, possible []spelling, anyCase bool) (found match, err error) {
	for _, s := range possible {
		found = match{key: link.Key{Domain: domain, Code: s.code}, glued: s.glued, preview: s.preview}
		if err == nil {
			found.entry, err = f.resolver.Resolve(found.key)
		} else {
			// The store has failed. A cached link under a cleaner spelling is a better answer than a 503.
			found.entry = f.resolver.Recall(found.key)
		}
		if found.entry != nil {
			return found, nil
		}
	}
	if err != nil || !anyCase {
		return found, err
	}

	alias, err := f.resolver.Alias(found.key)
	if alias == "" {
		return found, err
	}
	found.key.Code = alias
	found.otherCase = true
	found.entry, err = f.resolver.Resolve(found.key)
	return found, err
}
