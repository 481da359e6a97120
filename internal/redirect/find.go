package redirect

import (
	"errors"
	"net/netip"
	"strings"
	"time"

	"ringlet/internal/access"
	"ringlet/internal/link"
	"ringlet/internal/overload"
	"ringlet/internal/resolve"
)

const (
	// forgiven is what mail and chat programs tend to glue to the end of a link.
	forgiven = "/.,)!"

	// An address that has used up its unknown codes still has its lookups made, so
	// that known links work. But those that find nothing are paced at floodPace a
	// second, and one whose turn is more than floodPatience away is refused.
	floodPace     = 500
	floodPatience = 2 * time.Second
)

var (
	errFlood = errors.New("too many unknown codes")
	errShed  = errors.New("the node is overloaded")
)

// finder decides which link a path means, and holds back those who guess.
type finder struct {
	resolver      *resolve.Resolver
	lookups       *overload.Lane
	unknown, pace *access.Throttle
}

func newFinder(cfg *Config) finder {
	f := finder{resolver: cfg.Resolver, lookups: cfg.Lookups, unknown: access.NewThrottle(cfg.UnknownPerMinute, time.Minute)}
	if f.unknown != nil {
		f.pace = access.NewThrottle(1, time.Second/floodPace)
	}
	return f
}

type finding struct {
	resolve.Answer
	key     link.Key
	preview bool
}

func (f *finder) find(key link.Key, client netip.Addr) (found finding, err error) {
	var cached bool
	if found.Answer, cached = f.resolver.Recall(key); cached {
		found.key = key
		return found, nil
	}
	if link.Reserved(key.Code) {
		return found, nil
	}
	flooding := f.unknown.Wait(client) > 0
	if flooding {
		wait, booked := f.pace.Take(client, floodPatience)
		if !booked {
			return found, errFlood
		}
		time.Sleep(wait)
	}
	if found, err = f.search(key); err == nil && found.Outcome == resolve.Unknown {
		if _, allowed := f.unknown.Take(client, 0); !allowed {
			err = errFlood
		}
	} else if flooding {
		f.pace.Refund(client)
	}
	return found, err
}

// search tries the exact code, then the code without what is forgiven, and then as a preview.
func (f *finder) search(exact link.Key) (found finding, err error) {
	trimmed := strings.TrimRight(exact.Code, forgiven)
	previewed, _ := strings.CutSuffix(trimmed, "+")
	tried := ""
	for _, code := range [...]string{exact.Code, trimmed, previewed} {
		if code == tried || !link.PossibleCode(code) {
			continue
		}
		if tried == "" {
			if !f.lookups.Enter() {
				return found, errShed
			}
			defer f.lookups.Leave()
		}
		tried, found.key, found.preview = code, link.Key{Domain: exact.Domain, Code: code}, len(code) < len(trimmed)
		if err == nil {
			found.Answer, err = f.resolver.Resolve(found.key)
		} else {
			// Better the cached link that was surely meant than a 503 about one that hardly exists.
			found.Answer, _ = f.resolver.Recall(found.key)
		}
		if found.Outcome != resolve.Unknown {
			return found, nil
		}
	}
	return found, err
}
