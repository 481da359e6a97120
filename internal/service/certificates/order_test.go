package certificates

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/domains/domainstest"
	"ringlet/internal/service/jobs"
	"ringlet/internal/store/embedded"
	"ringlet/test/certs"
	"ringlet/test/rig"
)

const short = "short.test"

// site is a real store, and an authority whose orders a test can hold up or fail. test/acme has a real one.
type site struct {
	*embedded.Store
	Authority
	t      *testing.T
	issuer *certs.Authority
	ahead  atomic.Int64
	orders atomic.Int64
	during func(context.Context) error
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{t: t, during: func(context.Context) error { return nil }}
	var err error
	s.issuer, err = certs.NewAuthority("Test Root", nil)
	rig.Check(t, err)
	s.Store, err = embedded.Open(embedded.Config{Dir: t.TempDir(), Now: time.Now})
	rig.Check(t, err)
	t.Cleanup(func() { rig.Check(t, s.Close()) })
	return s
}

func (s *site) now() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }

func (*site) ID() string                { return "test" }
func (*site) Unsupported(string) string { return "" }

func (s *site) Issue(ctx context.Context, name string) (*tls.Certificate, error) {
	s.orders.Add(1)
	if err := s.during(ctx); err != nil {
		return nil, &OrderError{Cause: Outage, Reason: err.Error()}
	}
	pem, err := s.issuer.Issue(time.Now(), time.Now().Add(90*day), name)
	rig.Check(s.t, err)
	pair, err := tls.X509KeyPair(pem, pem)
	return &pair, err
}

// start returns a node's service. The embedded store tells it nothing of another's writes, as if it lagged.
func (s *site) start() *Service {
	s.t.Helper()
	logger := slog.New(slog.DiscardHandler)
	set, _ := domainstest.Open(s.t, s.Store)
	service, err := Open(s.t.Context(), Config{
		Registry: s.Store, Locks: &Locks{Rows: s.Store, Now: time.Now, renewEvery: 10 * time.Millisecond}, Authority: s, Domains: set,
		FromFile: func(string) *x509.Certificate { return nil }, ReadOnly: func() bool { return false },
		Audit: audit.New(s.Store, 0, time.Now, logger), Now: s.now, Logger: logger,
	})
	rig.Check(s.t, err)
	return service
}

func (s *site) wantOrders(want int64) {
	s.t.Helper()
	if got := s.orders.Load(); got != want {
		s.t.Errorf("%d orders, want %d", got, want)
	}
}

func TestOnlyOneNodeOrders(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	a, b := s.start(), s.start()
	s.during = func(ctx context.Context) error {
		s.during = func(context.Context) error { return nil }
		if err := b.order(ctx, short); !errors.Is(err, link.ErrConflict) {
			t.Errorf("during another's order, a node gets %v", err)
		}
		return nil
	}
	rig.Check(t, a.order(t.Context(), short))
	rig.Check(t, b.order(t.Context(), short))
	s.wantOrders(1)
	if !b.Certificate(short).Leaf.Equal(a.Certificate(short).Leaf) {
		t.Error("the nodes have different certificates")
	}
}

func TestAnOrderEndsWithItsLock(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	a := s.start()
	taken := jobs.Row{List: lockList, Name: short, Value: []byte("another node")}
	s.during = func(ctx context.Context) error {
		token, err := s.JobRow(ctx, lockList, short)
		rig.Check(t, err)
		rig.Check(t, s.SwapJobRow(t.Context(), token, taken, time.Now().Add(time.Hour)))
		rig.Eventually(t, func() error {
			if ctx.Err() == nil {
				return errors.New("the order goes on")
			}
			return nil
		})
		return ctx.Err()
	}
	if err := a.order(t.Context(), short); !errors.Is(err, link.ErrConflict) {
		t.Errorf("the order ends with %v", err)
	}
	if f := a.lastFailure(short); f != nil {
		t.Errorf("the other node would pause for %+v", f)
	}
	if holder, err := s.JobRow(t.Context(), lockList, short); err != nil || string(holder) != string(taken.Value) {
		t.Errorf("the other node's lock is now %q, %v", holder, err)
	}
}

// failWithAWrongClock leaves a failure that is dated a year ahead.
func (s *site) failWithAWrongClock() *Service {
	s.t.Helper()
	service := s.start()
	s.ahead.Store(int64(365 * day))
	rig.Check(s.t, service.order(s.t.Context(), short))
	s.ahead.Store(0)
	if service.lastFailure(short) == nil {
		s.t.Fatal("a certificate that has expired was taken")
	}
	return service
}

func TestARetryOrdersOnceAfterTheClockIsSetBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	service := s.failWithAWrongClock()
	_, err := service.Retry(t.Context(), domainstest.Operator(), short)
	rig.Check(t, err)
	for range 3 {
		rig.Check(t, service.order(t.Context(), short))
	}
	s.wantOrders(2)
}

func TestARestartTriesAgainAfterTheClockIsSetBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.failWithAWrongClock()
	service := s.start()
	service.hastenDefault(t.Context())
	s.ahead.Store(int64(restartPause))
	if !service.isDue(short) {
		t.Errorf("the next try is on %s", service.lastFailure(short).NextTry)
	}
}
