package certificates

import (
	"context"
	"time"
)

// Cause says how soon a failed order may be tried again. It is stored.
type Cause string

const (
	// Outage is a failure of the authority, the network or the store, which counts against no rate limit.
	Outage Cause = "outage"
	// Refused is a failed check of the name, a rate limit, or anything else that the authority has said no to.
	Refused Cause = "refused"
	// Rejected means that the authority issues nothing for such a name.
	Rejected Cause = "rejected"
)

// OrderError says why an order failed, in words for the operator.
type OrderError struct {
	Cause  Cause
	Reason string
}

func (e *OrderError) Error() string { return e.Reason }

const (
	day = 24 * time.Hour
	// shortestRefusal is the least pause after the authority has said no.
	shortestRefusal = 5 * time.Minute
)

// pause returns the time to wait after the given number of failures in a row, from 1.
//
// Let's Encrypt allows a name five failed checks, and gives one back every 12 minutes. An order can fail two, one for each
// kind of challenge. The pauses after a refusal always leave one for an operator who asks for another try.
func (c Cause) pause(failures int) time.Duration {
	doubled := func(first, longest time.Duration) time.Duration { return min(first<<min(failures-1, 10), longest) }
	switch {
	case c == Outage:
		return doubled(5*time.Second, 15*time.Minute)
	case c == Rejected:
		return 30 * day
	case failures == 1:
		return shortestRefusal
	}
	return doubled(15*time.Minute, day)
}

// failure is the row of a name's last failed order.
type failure struct {
	Cause  Cause     `json:"cause"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
	// Replacing is the serial number of the certificate that the name had then, if any. Any other ends the failure.
	// Times could not tell that: after a clock is set back, each new certificate would look older and be ordered again.
	Replacing string `json:"replacing,omitempty"`
	// Count is the number of failures in a row with this cause.
	Count   int       `json:"count"`
	NextTry time.Time `json:"nextTry"`
	// Retrying is set when an operator has asked for another try.
	Retrying bool `json:"retrying,omitempty"`
}

// lastFailure returns nil unless a name's last order failed.
func (s *Service) lastFailure(name string) *failure {
	f := s.failures.All()[s.rowName(name)]
	if c := s.current(name); f != nil && c != nil && c.serial() != f.Replacing {
		return nil
	}
	return f
}

// nextFailure returns the row for an order that has just failed.
func (s *Service) nextFailure(name string, failed *OrderError) *failure {
	f := &failure{Cause: failed.Cause, Reason: failed.Reason, At: s.cfg.Now(), Count: 1}
	if last := s.lastFailure(name); last != nil && last.Cause == f.Cause {
		f.Count = last.Count + 1
	}
	pause := f.Cause.pause(f.Count)
	if c := s.current(name); c != nil {
		f.Replacing = c.serial()
		// Several attempts fit in before the certificate expires.
		left := c.Leaf.NotAfter.Sub(f.At)
		pause = min(pause, max(left/4, Refused.pause(2)))
	}
	f.NextTry = f.At.Add(pause)
	return f
}

// putFailure keeps the row past its next try, which needs the count.
func (s *Service) putFailure(ctx context.Context, name string, f *failure) error {
	return s.failures.PutUntil(ctx, map[string]*failure{s.rowName(name): f}, f.NextTry.Add(7*day))
}
