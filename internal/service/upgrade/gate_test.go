package upgrade_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/upgrade"
	"ringlet/internal/store/embedded"
	"ringlet/internal/store/storetest"
)

// regions is a real store, and what its regions would report.
type regions struct {
	*embedded.Store
	reports []upgrade.Report
	asked   int
}

func newRegions(t *testing.T) *regions {
	store, err := embedded.Open(embedded.Config{Dir: t.TempDir()})
	storetest.Must(t, err)
	t.Cleanup(func() { storetest.Must(t, store.Close()) })
	return &regions{Store: store}
}

// node returns the gate of a node that starts now.
func (r *regions) node(t *testing.T) *upgrade.Gate {
	reports := func(context.Context) []upgrade.Report {
		r.asked++
		return r.reports
	}
	gate, err := upgrade.Open(t.Context(), upgrade.Config{Registry: r, Reports: reports, Logger: slog.New(slog.DiscardHandler)})
	storetest.Must(t, err)
	return gate
}

func wantRefusal(t *testing.T, err error, ending string) {
	t.Helper()
	refusal, ok := errors.AsType[*link.Error](err)
	if !ok || !errors.Is(err, link.ErrConflict) || refusal.Reason != wire.ReasonUpgradePending || !strings.HasSuffix(refusal.Detail, ending) {
		t.Fatalf("got %v, want a refusal that ends in %q", err, ending)
	}
}

func TestEachRegionMustReportOnce(t *testing.T) {
	r := newRegions(t)
	r.reports = []upgrade.Report{{Region: "us", Outdated: []string{"a", "b"}}, {Region: "eu", Silent: true}}
	wantRefusal(t, r.node(t).Check(t.Context()),
		"stop a in us, b in us; bring back the region eu, which does not answer and may have such a node")

	r.reports = []upgrade.Report{{Region: "us", Outdated: []string{"b"}}, {Region: "eu"}}
	wantRefusal(t, r.node(t).Check(t.Context()), "stop b in us")

	r.reports = []upgrade.Report{{Region: "us"}, {Region: "eu", Outdated: []string{"c"}}}
	wantRefusal(t, r.node(t).Check(t.Context()), "stop c in eu")

	r.reports = []upgrade.Report{{Region: "us"}, {Region: "eu", Silent: true}}
	storetest.Must(t, r.node(t).Check(t.Context()))
}

func TestAGateThatOpenedUnaskedStaysOpenForEveryNode(t *testing.T) {
	r := newRegions(t)
	first, running := r.node(t), r.node(t)
	r.reports = []upgrade.Report{{Region: "us"}}
	first.Run(t.Context())

	r.reports = []upgrade.Report{{Region: "us", Outdated: []string{"late"}}, {Region: "added", Silent: true}}
	storetest.Must(t, first.Check(t.Context()), running.Check(t.Context()), r.node(t).Check(t.Context()))
	if r.asked != 1 {
		t.Errorf("the regions were asked %d times", r.asked)
	}
}
