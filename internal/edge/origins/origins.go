// Package origins keeps an edge's connections to its origins, and knows which of them is the nearest that works.
package origins

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ErrNone is the error of a call while no origin answers.
var ErrNone = errors.New("no origin answers")

// Config describes how an edge reaches its origins.
type Config struct {
	URLs []string
	// Host, unless empty, takes the place of the URLs' own in the Host header and in TLS.
	Host string
	// TLS may be nil.
	TLS       *tls.Config
	Key, Name string
	Version   string
	Logger    *slog.Logger
}

// Set is safe for concurrent use.
type Set struct {
	cfg Config
	all []*Origin

	// mu also guards the state of each origin.
	mu sync.Mutex
	// ranked has those that answer, the best first. It is replaced and never changed.
	ranked []*Origin
}

// New checks the URLs. No origin counts as answering until [Set.Run] has asked it.
func New(cfg Config) (*Set, error) {
	if len(cfg.URLs) == 0 {
		return nil, errors.New("--origin is missing: give the URL of a Ringlet server, or one for each region")
	}
	s := &Set{cfg: cfg}
	for _, text := range cfg.URLs {
		base, err := parseURL(text)
		if err != nil {
			return nil, fmt.Errorf("--origin %w", err)
		}
		if !slices.ContainsFunc(s.all, func(o *Origin) bool { return o.URL == base }) {
			s.all = append(s.all, newOrigin(s, base))
		}
	}
	return s, nil
}

func parseURL(text string) (base string, err error) {
	base = strings.ToLower(strings.TrimRight(text, "/"))
	parsed, err := url.Parse(base)
	if err == nil && parsed.User != nil {
		return "", errors.New("has a user or a password; leave that out, and give the key as --key")
	}
	if err != nil || parsed.Hostname() == "" || base != "http://"+parsed.Host && base != "https://"+parsed.Host {
		return "", fmt.Errorf("%q must be https:// and a host, with no path, as in https://us.short.example", text)
	}
	address, _ := netip.ParseAddr(parsed.Hostname()) // a name is not loopback
	if parsed.Scheme == "http" && !address.IsLoopback() && parsed.Hostname() != "localhost" {
		return "", fmt.Errorf("%q is not on loopback, so it needs https://: the edge's key, and its visitors' keys and passwords, go there", text)
	}
	return base, nil
}

// All returns the origins in the order given.
func (s *Set) All() []*Origin { return s.all }

// Answering returns the origins that answer, the best first. The caller must not change the list.
func (s *Set) Answering() []*Origin {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ranked
}

// Refusal returns why an origin has refused the edge's key, unless another takes it.
func (s *Set) Refusal() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.all {
		if o.state.refusal != nil && len(s.ranked) == 0 {
			return o.state.refusal
		}
	}
	return nil
}

// Health fails unless an origin answers and passes its own health check. The error says no more than a stranger may know.
func (s *Set) Health() error {
	answering := s.Answering()
	if len(answering) == 0 {
		return errors.New("this edge has lost its origins")
	}
	if !slices.ContainsFunc(answering, func(o *Origin) bool { return o.State().Problem == "" }) {
		return errors.New("none of this edge's origins is healthy")
	}
	return nil
}

// rank orders the origins again. The caller holds the lock.
func (s *Set) rank() {
	var best *Origin
	if len(s.ranked) > 0 {
		best = s.ranked[0]
	}
	// The one in use gets a head start, so that two at about the same distance do not take turns.
	distance := func(o *Origin) time.Duration {
		if o == best {
			return o.state.RoundTrip*4/5 - 5*time.Millisecond
		}
		return o.state.RoundTrip
	}
	s.ranked = slices.DeleteFunc(slices.Clone(s.all), func(o *Origin) bool { return !o.state.Answers })
	slices.SortStableFunc(s.ranked, func(a, b *Origin) int {
		return cmp.Or(cmp.Compare(a.state.drawback(), b.state.drawback()), cmp.Compare(distance(a), distance(b)))
	})
	if len(s.ranked) > 0 && s.ranked[0] != best && len(s.all) > 1 {
		s.cfg.Logger.Info("asking this origin first", "origin", s.ranked[0].URL, "region", s.ranked[0].state.Region)
	}
}

// Call makes a call that is safe to repeat, at the best origin. It also asks the next when that fails, or has taken
// patience, unless that is zero. The first answer counts, so a slow origin is not given up for one that is no faster.
func (s *Set) Call(ctx context.Context, path string, in, out any, patience time.Duration) error {
	left := s.Answering()
	if len(left) == 0 {
		return ErrNone
	}
	alone := len(left) == 1
	if alone {
		left = []*Origin{left[0], left[0]} // behind a load balancer, another node may answer
	}
	var calls sync.WaitGroup
	defer calls.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type result struct {
		answer jsontext.Value
		err    error
	}
	results := make(chan result, len(left))
	for running := 0; ; {
		var late <-chan time.Time
		if len(left) > 0 {
			origin := left[0]
			left = left[1:]
			running++
			calls.Go(func() {
				var r result
				r.err = origin.Call(ctx, path, in, &r.answer, 0)
				results <- r
			})
			if patience > 0 {
				late = time.After(patience)
			}
		}
		select {
		case <-late:
		case r := <-results:
			running--
			if r.err == nil {
				return json.Unmarshal(r.answer, out)
			}
			if ctx.Err() != nil || running+len(left) == 0 || alone && isRefusal(r.err) {
				return r.err
			}
		}
	}
}
