package link

import (
	"cmp"
	"math"
	"net/http"
	"strings"
	"time"

	"ringlet/internal/visitor"
)

const (
	// browserTTL is how long a browser may remember a permanent redirect.
	browserTTL = 24 * time.Hour
	// cdnTransit allows for the way to a CDN, which counts from the answer's arrival.
	cdnTransit = 250 * time.Millisecond
)

// Outcome is what a visitor gets.
type Outcome uint8

// The outcomes of a visit.
const (
	Redirect Outcome = iota + 1
	NotStarted
	Expired
	Disabled
	Deleted
	Blocked
	UsedUp
	// NeedsPassword and NeedsClick name the next guard that the visitor must pass.
	NeedsPassword
	NeedsClick
)

// Env is what a decision depends on beside the link and its visitor.
type Env struct {
	// Now is called at most once, and only for a link that has a time in it.
	Now func() time.Time
	// Blocks reports whether a destination is on the blocklist.
	Blocks func(url string) bool
	// CDNTTL is for links that have none of their own. Zero keeps them out of CDNs.
	CDNTTL time.Duration
	// ClicksUsed is how many of the link's MaxClicks are known to be used up, without its LaterClicksUsed.
	ClicksUsed int64
}

// clock reads the time once, if at all.
type clock struct {
	now func() time.Time
	at  int64
}

func (c *clock) millis() int64 {
	if c.at == 0 {
		c.at = c.now().UnixMilli()
	}
	return c.at
}

// Decision is the answer to one visit. Only a redirect has a Status, a Location and times to be kept for.
type Decision struct {
	Outcome Outcome
	// Fallback marks the redirect of a link that has expired or is used up.
	Fallback bool
	// Rule is the number of the rule that gave the destination, from 1, or zero.
	Rule   uint8
	Status int
	// Destination is one of the link's own, and Location the same with any query that is forwarded.
	Destination, Location string
	// BrowserTTL and CDNTTL say how long each may keep the answer. Zero is not at all.
	BrowserTTL, CDNTTL time.Duration
	// StartsIn is the wait for a link that has not started.
	StartsIn time.Duration
}

// Decide says where a visit to a link leads, or why it does not, and who may keep the answer.
// It changes nothing, and allocates only to forward a query.
func Decide(t *Target, v *visitor.Visitor, env *Env) Decision {
	s := t.Settings
	if s == nil {
		s = &TargetSettings{}
	}
	clock := clock{now: env.Now}

	d := Decision{Outcome: Redirect, Status: int(t.status)}
	switch ended := t.ended(s, v, env, &clock); {
	case ended == 0:
		d.Destination, d.Rule = t.choose(s, v, &clock)
	case s.FallbackURL == "" || t.stopped != 0:
		return Decision{Outcome: ended}
	default:
		d = Decision{Outcome: Redirect, Fallback: true, Status: http.StatusFound, Destination: s.FallbackURL}
	}
	switch {
	case t.stopped != 0:
		return Decision{Outcome: t.stopped}
	case env.Blocks(d.Destination):
		return Decision{Outcome: Blocked}
	case d.Fallback:
	case !s.StartsAt.IsZero() && clock.millis() < Millis(s.StartsAt):
		return Decision{Outcome: NotStarted, StartsIn: between(clock.millis(), Millis(s.StartsAt))}
	case s.Password != "" && !v.Passed.Password:
		return Decision{Outcome: NeedsPassword}
	case s.MaxClicks != 0 && !v.Passed.Limit:
		return Decision{Outcome: NeedsClick}
	}

	d.Location = d.Destination
	if s.ForwardQuery && !v.Preview {
		d.Location = withQuery(d.Location, v.GluedQuery)
		d.Location = withQuery(d.Location, v.Query())
	}
	// Nobody may keep the answer for an alias in another case, since a link with that very code may be made at any time.
	if !d.Fallback && !v.OtherCase && !s.DependOnVisitor() {
		d.BrowserTTL, d.CDNTTL = t.keepFor(&clock, env.CDNTTL)
	}
	return d
}

// ended returns Expired, UsedUp or zero.
func (t *Target) ended(s *TargetSettings, v *visitor.Visitor, env *Env, clock *clock) Outcome {
	switch {
	case t.expiresAt != 0 && clock.millis() >= t.expiresAt:
		return Expired
	case s.MaxClicks != 0 && t.stopped == 0 && !v.Passed.Limit && max(s.ClicksUsed, env.ClicksUsed)+s.LaterClicksUsed >= s.MaxClicks:
		return UsedUp
	}
	return 0
}

// choose returns the visitor's destination, and its [Decision.Rule].
func (t *Target) choose(s *TargetSettings, v *visitor.Visitor, clock *clock) (url string, rule uint8) {
	for i := range s.Rules {
		if s.Rules[i].hold(v, clock) {
			return s.Rules[i].URL, uint8(i + 1)
		}
	}
	if s.Split != nil {
		return sideAt(s.Split, v.Hash(s.seed)).URL, 0
	}
	return t.LongURL, 0
}

// keepFor returns how long a browser and a CDN may keep the link's redirect. Neither keeps it past the expiry.
func (t *Target) keepFor(clock *clock, defaultCDNTTL time.Duration) (browser, cdn time.Duration) {
	if t.status == http.StatusMovedPermanently || t.status == http.StatusPermanentRedirect {
		browser = browserTTL
	}
	remaining := time.Duration(math.MaxInt64)
	if t.expiresAt != 0 {
		remaining = between(clock.millis(), t.expiresAt)
	}
	cdn = cmp.Or(time.Duration(t.cdnSeconds)*time.Second, defaultCDNTTL)
	cdn = min(cdn, remaining-cdnTransit)
	if cdn < time.Second {
		cdn = 0
	}
	// A CDN may pass the answer on at the end of its own time, without an Age.
	return min(browser, remaining-cdn), cdn
}

// between saturates where multiplying would overflow.
func between(fromMillis, toMillis int64) time.Duration {
	return time.UnixMilli(toMillis).Sub(time.UnixMilli(fromMillis))
}

// withQuery adds a visit's query to a destination's own, before its fragment. It
// is passed on as it came, but for bytes that a Location cannot carry.
func withQuery(location string, query []byte) string {
	if len(query) == 0 {
		return location
	}
	page, _, _ := strings.Cut(location, "#")
	joined := append(make([]byte, 0, len(location)+1+len(query)), page...)
	switch {
	case !strings.Contains(page, "?"):
		joined = append(joined, '?')
	case !strings.HasSuffix(page, "?") && !strings.HasSuffix(page, "&"):
		joined = append(joined, '&')
	}
	for _, c := range query {
		if c <= ' ' || c > '~' || strings.IndexByte(`"<>#\`, c) >= 0 {
			joined = AppendPercent(joined, c)
		} else {
			joined = append(joined, c)
		}
	}
	return string(append(joined, location[len(page):]...))
}
