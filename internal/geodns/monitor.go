package geodns

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/internal/concurrency/wait"
)

const (
	// checksToChange is how many checks in a row change a region's health. One lost packet must not.
	checksToChange = 2
	lookupTimeout  = 2 * time.Second
	// lookupEveryChecks is how many check intervals pass between good lookups.
	lookupEveryChecks = 10
)

// errDegraded is a 503 from Ringlet itself, and not from a load balancer that has nothing behind it.
var errDegraded = errors.New("status 503")

type healthCheck struct {
	url, host         string
	interval, timeout time.Duration
}

// monitor follows one region's health and its load balancer's addresses.
type monitor struct {
	check    healthCheck
	hostname string
	logger   *slog.Logger

	healthy atomic.Bool
	// answers says that Ringlet itself has answered the last check. Even if that failed, it may still redirect its cached links.
	answers  atomic.Bool
	resolved atomic.Pointer[[]netip.Addr]

	// checked and disagreeing, a count of checks in a row, belong to checkHealth. lookupFailing belongs to findAddresses.
	checked       bool
	disagreeing   int
	lookupFailing bool

	// ready is done once the first check and the first lookup have ended.
	ready, running sync.WaitGroup
	cancel         context.CancelFunc
}

// startMonitor begins from what the region's former monitor knew, if there was one.
func startMonitor(ctx context.Context, r region, former *monitor, resolver Resolver, logger *slog.Logger) *monitor {
	m := &monitor{check: r.check, hostname: r.hostname, logger: logger.With("region", r.Name)}
	ctx, m.cancel = context.WithCancel(ctx)
	m.resolved.Store(new([]netip.Addr))
	if former != nil && former.hostname == r.hostname {
		m.resolved.Store(former.resolved.Load())
	}
	if r.check.url == "" {
		m.healthy.Store(true)
	} else {
		m.repeat(ctx, func() time.Duration { return m.checkHealth(ctx) })
	}
	if r.hostname != "" {
		m.repeat(ctx, func() time.Duration { return m.findAddresses(ctx, resolver) })
	}
	return m
}

// repeat runs step in the background: at once, and then after each pause that it returns.
func (m *monitor) repeat(ctx context.Context, step func() (pause time.Duration)) {
	m.ready.Add(1)
	m.running.Go(func() {
		pause := step()
		m.ready.Done()
		for wait.For(ctx, pause) {
			pause = step()
		}
	})
}

func (m *monitor) stop() {
	m.cancel()
	m.running.Wait()
}

func (m *monitor) checkHealth(ctx context.Context) (pause time.Duration) {
	next := time.Now().Add(m.check.interval)
	err := m.check.run(ctx)
	m.answers.Store(err == nil || errors.Is(err, errDegraded))
	m.disagreeing++
	switch {
	case ctx.Err() != nil:
	case m.checked && (err == nil) == m.healthy.Load():
		m.disagreeing = 0
	case !m.checked || m.disagreeing == checksToChange:
		m.checked = true
		m.disagreeing = 0
		m.healthy.Store(err == nil)
		if err == nil {
			m.logger.Info("the region is healthy")
		} else {
			m.logger.Warn("the region is unhealthy", "err", err)
		}
	}
	return time.Until(next)
}

func (c healthCheck) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url, nil)
	if err != nil {
		return err
	}
	req.Host = c.host
	req.Header.Set("User-Agent", "ringlet-geodns")
	if user := req.URL.User; user != nil {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	// A bare transport follows no redirect and uses no proxy. Each check connects anew, as a visitor would.
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{ServerName: c.host}}
	defer transport.CloseIdleConnections()
	res, err := transport.RoundTrip(req)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %v", c.timeout)
	}
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode == http.StatusServiceUnavailable && res.Header.Get("Content-Type") == "application/problem+json" {
		return errDegraded
	}
	switch res.StatusCode / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("status %d, and redirects are not followed: set health to the final URL", res.StatusCode)
	}
	return fmt.Errorf("status %d", res.StatusCode)
}

// findAddresses keeps the last addresses that it found while lookups fail.
func (m *monitor) findAddresses(ctx context.Context, resolver Resolver) (pause time.Duration) {
	found, err := lookUp(ctx, resolver, m.hostname)
	wasFailing := m.lookupFailing
	m.lookupFailing = err != nil
	if err != nil {
		if !wasFailing && ctx.Err() == nil {
			m.logger.Warn("cannot look up the region's hostname", "keeping", *m.resolved.Load(), "err", err)
		}
		return m.check.interval
	}
	before := m.resolved.Swap(&found)
	if wasFailing || !slices.Equal(*before, found) {
		m.logger.Info("found the region's addresses", "hostname", m.hostname, "addresses", found)
	}
	return lookupEveryChecks * m.check.interval
}

func lookUp(ctx context.Context, resolver Resolver, hostname string) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	answer, err := resolver.LookupNetIP(ctx, "ip", hostname)
	if err != nil {
		return nil, err
	}
	if len(answer) == 0 {
		return nil, fmt.Errorf("%s has no address", hostname)
	}
	found := make([]netip.Addr, len(answer))
	for i, addr := range answer {
		found[i] = addr.Unmap()
	}
	slices.SortFunc(found, netip.Addr.Compare)
	return slices.Compact(found), nil
}
