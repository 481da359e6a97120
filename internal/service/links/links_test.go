package links_test

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/idgen"
	"ringlet/internal/concurrency/keylock"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/domains/domainstest"
	"ringlet/internal/service/links"
	"ringlet/internal/service/tags"
	"ringlet/internal/store/embedded"
)

// fixture is the service on a real store, with codes that can be foreseen
// (c1, c2, …), a clock that can be moved, and inserts that can be cut short.
type fixture struct {
	*embedded.Store
	t         *testing.T
	meter     *access.Meter
	audit     *audit.Log
	config    links.Config
	service   *links.Service
	count     atomic.Int64
	ahead     atomic.Int64
	failAfter int
}

var errCut = errors.New("cut short")

func (f *fixture) Next(context.Context, idgen.Style) (string, error) {
	return "c" + strconv.FormatInt(f.count.Add(1), 10), nil
}

func (f *fixture) Insert(ctx context.Context, records []link.Record) []error {
	n := min(f.failAfter, len(records))
	f.failAfter -= n
	errs := f.Store.Insert(ctx, records[:n])
	for range records[n:] {
		errs = append(errs, errCut)
	}
	return errs
}

func (*fixture) Committed(*link.Record)          {}
func (*fixture) Uncertain(link.Key)              {}
func (*fixture) AwaitRoom(context.Context) error { return nil }

func member(workspace string) *access.Principal {
	return &access.Principal{ID: "key", Workspace: workspace, Scopes: access.Read | access.Write}
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, failAfter: 1 << 30}
	now := func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }
	var err error
	if f.Store, err = embedded.Open(embedded.Config{Dir: t.TempDir(), Now: now}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	served, _ := domainstest.Open(t, f)
	f.audit = audit.New(f, 0, now, slog.New(slog.DiscardHandler))
	f.meter = access.NewMeter(f, now)
	mends, err := links.OpenMends(t.Context(), f, now)
	if err != nil {
		t.Fatal(err)
	}
	f.config = links.Config{
		Links: f, Index: f, Versions: f, Claims: f, Codes: f, Changes: f, Quotas: f.meter, Sharing: &keylock.Set[link.Term]{},
		Domains: served, Audit: f.audit, Mends: mends, Tags: tags.New(tags.Config{Store: f, Now: now}),
		Env:   &link.Env{Now: now, Blocks: func(string) bool { return false }},
		Style: idgen.Snowflake, DeletedFor: time.Hour, ExpiredFor: time.Hour, Now: now,
	}
	f.service = links.New(f.config)
	return f
}

func (f *fixture) create(workspace string, retry *links.Idempotency, reqs ...links.Request) []links.Result {
	f.t.Helper()
	results, err := f.service.Create(f.t.Context(), member(workspace), reqs, retry)
	if err != nil {
		f.t.Fatal(err)
	}
	return results
}

func (f *fixture) list(workspace string, q links.Query) links.Page {
	f.t.Helper()
	page, err := f.service.List(f.t.Context(), member(workspace), q)
	if err != nil {
		f.t.Fatal(err)
	}
	return page
}

func TestARetryFinishesTheSameWritesEvenPastAnAlias(t *testing.T) {
	f := newFixture(t)
	f.create("other", nil, links.Request{LongURL: "alias.test", Alias: "c2"})
	retry := &links.Idempotency{Key: "k"}
	reqs := []links.Request{{LongURL: "a.test", Ref: "1"}, {LongURL: "b.test"}, {LongURL: "c.test", Ref: "3"}, {LongURL: "b.test"}}

	f.failAfter = 2
	for i, result := range f.create("w", retry, reqs...) {
		if errors.Is(result.Err, errCut) != (i > 0) {
			t.Fatalf("first attempt, link %d: %v", i, result.Err)
		}
	}
	f.failAfter = 1 << 30
	for range 2 {
		for i, result := range f.create("w", retry, reqs...) {
			if want := []string{"c1", "c4", "c3", "c4"}[i]; result.Err != nil || result.Link.Key.Code != want || result.Reused != (i == 3) {
				t.Fatalf("retry, link %d: %+v, want %s", i, result, want)
			}
		}
	}
	if got := len(f.list("w", links.Query{Limit: 10}).Links); got != 3 {
		t.Errorf("%d links were made", got)
	}
	if alias, _ := f.Get(t.Context(), link.Key{Code: "c2"}); alias.LongURL != "https://alias.test" {
		t.Errorf("the alias became %+v", alias)
	}
}

func TestARetryDoesNotBringADeletedLinkBack(t *testing.T) {
	f := newFixture(t)
	for _, req := range []links.Request{{LongURL: "a.test"}, {LongURL: "a.test", Alias: "docs"}} {
		retry := &links.Idempotency{Key: "k" + req.Alias}
		name := links.Name{Code: f.create("w", retry, req)[0].Link.Key.Code}
		if err := f.service.Delete(t.Context(), member("w"), name).Err; err != nil {
			t.Fatal(err)
		}
		again := f.create("w", retry, req)[0]
		_, err := f.service.Get(t.Context(), member("w"), name)
		if again.Link.Key.Code != name.Code || !errors.Is(err, link.ErrGone) {
			t.Errorf("the retry gave %+v, and Get %v", again, err)
		}
		f.ahead.Add(int64(2 * time.Hour))
		again = f.create("w", retry, req)[0]
		_, err = f.service.Get(t.Context(), member("w"), name)
		if !errors.Is(again.Err, link.ErrGone) || !errors.Is(err, link.ErrNotFound) {
			t.Errorf("after the purge, the retry gave %+v, and Get %v", again, err)
		}
	}
}

func TestARetryDoesNotReplaceALaterLinkUnderItsAlias(t *testing.T) {
	f := newFixture(t)
	retry, req := &links.Idempotency{Key: "k"}, links.Request{LongURL: "a.test", Alias: "docs"}
	for _, key := range []*links.Idempotency{retry, nil} {
		made := f.create("w", key, req)[0]
		if err := errors.Join(made.Err, f.service.Delete(t.Context(), member("w"), links.Name{Code: "docs"}).Err); err != nil {
			t.Fatal(err)
		}
	}
	if again := f.create("w", retry, req)[0]; !errors.Is(again.Err, link.ErrConflict) {
		t.Fatalf("the retry gave %+v", again)
	}
}

func TestAnEndedAliasStaysWithItsWorkspaceUntilPurged(t *testing.T) {
	f := newFixture(t)
	claim := func(workspace, alias string, expiry *links.Expiry) error {
		return f.create(workspace, nil, links.Request{LongURL: "a.test", Alias: alias, Expiry: expiry, Replace: true})[0].Err
	}
	for _, suffix := range []string{"1", "2"} {
		if err := errors.Join(
			claim("w", "expired"+suffix, &links.Expiry{After: time.Minute}),
			claim("w", "deleted"+suffix, nil),
			f.service.Delete(t.Context(), member("w"), links.Name{Code: "deleted" + suffix}).Err,
		); err != nil {
			t.Fatal(err)
		}
	}
	f.ahead.Store(int64(30 * time.Minute))
	for _, alias := range []string{"expired1", "deleted1"} {
		if theirs, ours := claim("other", alias, nil), claim("w", alias, nil); !errors.Is(theirs, link.ErrConflict) || ours != nil {
			t.Errorf("%s: another workspace got %v, its own %v", alias, theirs, ours)
		}
	}
	f.ahead.Store(int64(2 * time.Hour))
	if err := errors.Join(claim("other", "expired2", nil), claim("other", "deleted2", nil)); err != nil {
		t.Errorf("after the purge: %v", err)
	}
}

func TestARetryGoesByTheFirstAttemptsSettings(t *testing.T) {
	f := newFixture(t)
	retry, req := &links.Idempotency{Key: "k"}, links.Request{LongURL: "a.test"}
	first := f.create("w", retry, req)[0]
	f.config.DefaultTTL = time.Second
	f.service = links.New(f.config)
	if again := f.create("w", retry, req)[0]; !reflect.DeepEqual(again, first) {
		t.Fatalf("first %+v\nthen  %+v", first, again)
	}
}

func TestWorkspacesShareNothing(t *testing.T) {
	f := newFixture(t)
	retry, req := &links.Idempotency{Key: "k"}, links.Request{LongURL: "a.test"}
	ours, theirs := f.create("w", retry, req)[0], f.create("other", retry, req)[0]
	if ours.Link.Key == theirs.Link.Key {
		t.Fatal("both got one link")
	}
	name := links.Name{Code: ours.Link.Key.Code}
	_, getErr := f.service.Get(t.Context(), member("other"), name)
	editErr := f.service.Update(t.Context(), member("other"), name, links.Edit{Title: new("mine")}).Err
	for _, err := range []error{getErr, editErr, f.service.Delete(t.Context(), member("other"), name).Err} {
		if !errors.Is(err, link.ErrNotFound) {
			t.Errorf("reaching into another workspace: %v", err)
		}
	}
	if found := f.list("other", links.Query{Text: name.Code, Limit: 10}); len(found.Links) > 0 {
		t.Errorf("search found %+v", found.Links)
	}
}

func TestAWriterIsHandedOnlyWhatItSaid(t *testing.T) {
	f := newFixture(t)
	made := f.create("w", nil, links.Request{LongURL: "secret.test", Alias: "a", Ref: "secret"})[0]
	writer := &access.Principal{Workspace: "w", Scopes: access.Write}
	edited := f.service.Update(t.Context(), writer, links.Name{Code: "a"}, links.Edit{Title: new("T")})
	if want := (link.Record{Key: made.Link.Key, ID: made.Link.ID, Title: "T"}); edited.Err != nil || !reflect.DeepEqual(edited.Link, want) {
		t.Errorf("the edit gave %+v", edited)
	}
}
