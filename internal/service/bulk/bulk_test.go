package bulk_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/client/wire"
	"ringlet/idgen"
	"ringlet/internal/concurrency/keylock"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/bulk"
	"ringlet/internal/service/domains/domainstest"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
	"ringlet/internal/store/embedded"
	"ringlet/internal/store/storetest"
)

const (
	oldPage = "https://example.com/old"
	newPage = "https://example.com/new"
)

// fixture is the services on a real store, with a gate that holds a job back between two pages.
type fixture struct {
	*embedded.Store
	t       *testing.T
	service *bulk.Service
	links   *links.Service
	caller  *access.Principal

	codes atomic.Int64
	// pages is how many more pages may begin, and failingSwaps how many more writes succeed but report a failure.
	pages, failingSwaps atomic.Int64
	behind              atomic.Int64
	// beforeSwap is called once, inside the next write.
	beforeSwap atomic.Pointer[func()]
}

func (f *fixture) Next(context.Context, idgen.Style) (string, error) {
	return "c" + strconv.FormatInt(f.codes.Add(1), 10), nil
}

func (*fixture) Committed(*link.Record)                       {}
func (*fixture) Uncertain(link.Key)                           {}
func (*fixture) Note(context.Context, string, []string) error { return nil }
func (*fixture) Outdated(context.Context) []string            { return nil }

func (f *fixture) AwaitRoom(context.Context) error {
	if f.pages.Add(-1) < 0 {
		f.pages.Add(1)
		return link.Errorf(link.ErrUnavailable, "the gate is shut")
	}
	return nil
}

func (f *fixture) Swap(ctx context.Context, old, next *link.Record) error {
	if call := f.beforeSwap.Swap(nil); call != nil {
		(*call)()
	}
	err := f.Store.Swap(ctx, old, next)
	if f.failingSwaps.Add(-1) >= 0 {
		return errors.New("timed out")
	}
	return err
}

func (f *fixture) open() { f.pages.Store(1 << 30) }

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, caller: &access.Principal{ID: "key", Name: "key", Workspace: "w", Scopes: access.Admin}}
	now := func() time.Time { return time.Now().Add(-time.Duration(f.behind.Load())) }
	logger := slog.New(slog.DiscardHandler)
	var err error
	f.Store, err = embedded.Open(embedded.Config{Dir: t.TempDir()})
	storetest.Must(t, err)
	served, _ := domainstest.Open(t, f)
	log := audit.New(f, 0, now, logger)
	mends, mendsErr := links.OpenMends(t.Context(), f, now)
	running, jobsErr := jobs.Open(t.Context(), jobs.Config{Rows: f, Files: f, Registry: f, Audit: log, Alone: true, Now: now, Logger: logger})
	storetest.Must(t, mendsErr, jobsErr)
	f.links = links.New(links.Config{
		Links: f, Index: f, Versions: f, Claims: f, Codes: f, Changes: f, Quotas: access.NewMeter(f, now), Sharing: &keylock.Set[link.Term]{},
		Domains: served, Audit: log, Mends: mends, Tags: f,
		Style: idgen.Snowflake, DeletedFor: 48 * time.Hour, ExpiredFor: time.Hour, Now: now,
	})
	f.service = &bulk.Service{Jobs: running, Links: f.links, Mends: mends, Domains: served, Counter: f, Nodes: f}
	f.service.Register()
	var work sync.WaitGroup
	work.Go(func() { running.Run(t.Context()) })
	t.Cleanup(func() {
		work.Wait()
		_ = f.Close()
	})
	return f
}

// create returns the codes of new links to oldPage, oldest first.
func (f *fixture) create(n int, tags ...string) (codes []string) {
	requests := make([]links.Request, n)
	for i := range requests {
		requests[i].LongURL = oldPage
		requests[i].Tags = tags
	}
	results, err := f.links.Create(f.t.Context(), f.caller, requests, nil)
	storetest.Must(f.t, err)
	for _, r := range results {
		storetest.Must(f.t, r.Err)
		codes = append(codes, r.Link.Key.Code)
	}
	return codes
}

func (f *fixture) tryMend(tag string, edit links.Edit) (*wire.Job, error) {
	return f.service.Edit(f.t.Context(), f.caller, links.TagEdit{TagPage: links.TagPage{Tag: tag}, Edit: edit})
}

func (f *fixture) mend(tag string, edit links.Edit) *wire.Job {
	job, err := f.tryMend(tag, edit)
	storetest.Must(f.t, err)
	return job
}

func (f *fixture) edit(code string, edit links.Edit) {
	storetest.Must(f.t, f.links.Update(f.t.Context(), f.caller, links.Name{Code: code}, edit).Err)
}

func (f *fixture) await(id string, holds func(*wire.Job) bool) (job *wire.Job) {
	storetest.Eventually(f.t, "the job gets there", func() bool {
		var err error
		job, err = f.service.Jobs.Get(f.t.Context(), f.caller, id)
		storetest.Must(f.t, err)
		return holds(job)
	})
	return job
}

func (f *fixture) wantEnd(id, want string) {
	f.t.Helper()
	j := f.await(id, func(j *wire.Job) bool { return j.State != wire.JobRunning })
	if got := fmt.Sprintf("%s: %d done, %d changed, %d left", j.State, j.Done, j.Changed, j.Left); got != want {
		f.t.Errorf("the job is %q, want %q", got, want)
	}
}

func describe(r *link.Record) string {
	text := strings.TrimPrefix(r.LongURL, "https://example.com/")
	if r.Disabled {
		text += ", disabled"
	}
	return text
}

// want checks a link as its visitors meet it, and as it is stored.
func (f *fixture) want(code, seen, stored string) {
	f.t.Helper()
	r, err := f.Get(f.t.Context(), link.Key{Code: code})
	storetest.Must(f.t, err)
	if gotSeen, gotStored := describe(new(f.links.Mended(r))), describe(&r); gotSeen != seen || gotStored != stored {
		f.t.Errorf("%s is seen as %q and stored as %q; want %q and %q", code, gotSeen, gotStored, seen, stored)
	}
}

func TestAnEditDuringAMendBuildsOnIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	codes := f.create(4, "t")
	job := f.mend("t", links.Edit{LongURL: new(newPage)})
	f.edit(codes[0], links.Edit{Title: new("title")})
	f.edit(codes[1], links.Edit{LongURL: new(oldPage)})
	f.edit(codes[2], links.Edit{LongURL: new(newPage)})
	f.want(codes[0], "new", "new")
	f.want(codes[1], "old", "old")
	f.want(codes[2], "new", "old")
	f.want(codes[3], "new", "old")

	f.open()
	f.wantEnd(job.ID, "done: 4 done, 4 changed, 0 left")
	f.want(codes[1], "old", "old")
	f.want(codes[3], "new", "new")
}

func TestNoClockDecidesWhatAMendCovers(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	before := f.create(2, "t")
	f.behind.Store(int64(time.Hour))
	f.mend("t", links.Edit{Disabled: new(true)})
	f.behind.Store(int64(2 * time.Hour))
	after := f.create(1, "t")
	f.edit(before[0], links.Edit{Disabled: new(false)})

	f.want(before[0], "old", "old")
	f.want(before[1], "old, disabled", "old")
	f.want(after[0], "old", "old")
}

func TestATagHasOneMendAndCancellingUndoesIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	codes := f.create(1000, "t")
	f.pages.Store(1)
	job := f.mend("t", links.Edit{LongURL: new(newPage)})
	waiting := f.await(job.ID, func(j *wire.Job) bool { return j.Waiting != "" })
	if waiting.Done != 500 || waiting.Total != 1000 || waiting.Waiting != "the gate is shut" {
		t.Errorf("the job shows %+v", waiting)
	}
	_, mendErr := f.tryMend("t", links.Edit{Disabled: new(true)})
	_, deleteErr := f.service.Delete(t.Context(), f.caller, "t")
	if !errors.Is(mendErr, link.ErrConflict) || !errors.Is(deleteErr, link.ErrConflict) || !strings.Contains(mendErr.Error(), job.ID) {
		t.Errorf("other jobs of the tag get %v and %v", mendErr, deleteErr)
	}
	f.edit(codes[998], links.Edit{Title: new("mine")})

	_, err := f.service.Cancel(t.Context(), f.caller, job.ID)
	storetest.Must(t, err)
	f.want(codes[0], "old", "old")
	f.open()
	f.wantEnd(job.ID, "cancelled: 500 done, 1 changed, 1 left")
	f.want(codes[998], "new", "new")
	f.want(codes[999], "old", "old")
	f.wantEnd(f.mend("t", links.Edit{Disabled: new(true)}).ID, "done: 1000 done, 1000 changed, 0 left")
}

func TestOneOfManyMendsAtOnceIsAccepted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.create(1, "t")
	var accepted atomic.Int64
	var rivals sync.WaitGroup
	for range 8 {
		rivals.Go(func() {
			if _, err := f.tryMend("t", links.Edit{Disabled: new(true)}); err == nil {
				accepted.Add(1)
			} else if !errors.Is(err, link.ErrConflict) {
				t.Error(err)
			}
		})
	}
	rivals.Wait()
	listed, _, err := f.service.Jobs.List(t.Context(), f.caller, jobs.Query{Limit: 10})
	if accepted.Load() != 1 || len(listed) != 1 || err != nil {
		t.Errorf("%d were accepted, and %d are listed: %v", accepted.Load(), len(listed), err)
	}
}

func TestMendsOfSeveralTagsReachALinkInOrder(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	codes := f.create(50, "a", "b", "c")
	started := []*wire.Job{
		f.mend("a", links.Edit{LongURL: new(oldPage + "er")}),
		f.mend("b", links.Edit{Disabled: new(true)}),
		f.mend("c", links.Edit{LongURL: new(newPage)}),
	}
	f.want(codes[0], "new, disabled", "old")
	f.open()
	for _, job := range started {
		f.wantEnd(job.ID, "done: 50 done, 50 changed, 0 left")
	}
	for _, code := range codes {
		f.want(code, "new, disabled", "new, disabled")
	}
}

func TestARepeatedPageCountsEachLinkOnceAndCanBeUndone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	codes := f.create(600, "t")
	f.open()
	f.failingSwaps.Store(3)
	job, err := f.service.Delete(t.Context(), f.caller, "t")
	storetest.Must(t, err)
	f.wantEnd(job.ID, "done: 600 done, 600 changed, 0 left")

	f.failingSwaps.Store(3)
	undo, err := f.service.Jobs.StartUndo(t.Context(), f.caller, job.ID)
	storetest.Must(t, err)
	f.wantEnd(undo.ID, "done: 600 done, 600 changed, 0 left")
	f.want(codes[599], "old", "old")
}

func TestAnInterruptedErasureLeavesNoVersion(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	code := f.create(1, "t")[0]
	f.edit(code, links.Edit{LongURL: new(newPage)})
	f.failingSwaps.Store(1)
	job, err := f.service.Erase(t.Context(), f.caller, wire.Erasure{Tag: "t", Containing: "/old"})
	storetest.Must(t, err)
	f.wantEnd(job.ID, "done: 1 done, 1 changed, 0 left")

	r, err := f.Get(t.Context(), link.Key{Code: code})
	versions, versionsErr := f.Versions(t.Context(), r.Key, r.ID, 1<<62, 10)
	storetest.Must(t, err, versionsErr)
	if len(versions) > 0 || len(r.Terms()) > 0 || strings.Contains(string(r.Append(nil)), "example.com") {
		t.Errorf("the store has %+v, with the versions %+v", r, versions)
	}
}

func TestCancellingListsTheLinksThatGotTheMendEarly(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	codes := f.create(600, "t")
	job := f.mend("t", links.Edit{LongURL: new(newPage)})
	f.await(job.ID, func(j *wire.Job) bool { return j.Waiting != "" })
	f.edit(codes[0], links.Edit{Title: new("never reached")})
	f.edit(codes[1], links.Edit{Title: new("taken back")})
	f.edit(codes[1], links.Edit{Title: new("")})
	f.edit(codes[598], links.Edit{Tags: &[]string{}})
	f.edit(codes[599], links.Edit{Title: new("reached later")})
	f.pages.Store(1)
	f.await(job.ID, func(j *wire.Job) bool { return j.Done > 0 && j.Waiting != "" })

	_, err := f.service.Cancel(t.Context(), f.caller, job.ID)
	storetest.Must(t, err)
	f.open()
	f.wantEnd(job.ID, "cancelled: 499 done, 3 changed, 3 left")
	f.want(codes[0], "new", "new")
	f.want(codes[1], "old", "old")
}

func TestADeleteThatIsCancelledInItsFirstPageCanBeUndone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	code := f.create(1, "t")[0]
	f.open()
	f.failingSwaps.Store(1 << 30)
	job, err := f.service.Delete(t.Context(), f.caller, "t")
	storetest.Must(t, err)
	f.await(job.ID, func(j *wire.Job) bool { return j.Waiting != "" })
	_, err = f.service.Cancel(t.Context(), f.caller, job.ID)
	storetest.Must(t, err)
	f.wantEnd(job.ID, "cancelled: 0 done, 0 changed, 0 left")

	f.failingSwaps.Store(0)
	undo, err := f.service.Jobs.StartUndo(t.Context(), f.caller, job.ID)
	storetest.Must(t, err)
	f.wantEnd(undo.ID, "done: 1 done, 1 changed, 0 left")
	f.want(code, "old", "old")
}

func TestARetriedCreateNeitherEscapesAMendNorOutlivesAnErasure(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	create := func() links.Result {
		return f.links.CreateOne(t.Context(), f.caller, links.Request{LongURL: oldPage, Tags: []string{"t"}}, &links.Idempotency{Key: "k"})
	}
	storetest.Must(t, create().Err)
	f.mend("t", links.Edit{LongURL: new(newPage)})
	// The record that a create returns is also the one that it gives to the caches.
	if seen := f.links.Mended(create().Link); seen.LongURL != newPage {
		t.Errorf("after a retry the link leads to %q", seen.LongURL)
	}

	job, err := f.service.Erase(t.Context(), f.caller, wire.Erasure{Tag: "t", Containing: "/old"})
	storetest.Must(t, err)
	f.wantEnd(job.ID, "done: 1 done, 1 changed, 0 left")
	if err := create().Err; !errors.Is(err, link.ErrGone) {
		t.Errorf("a retry after the erasure gets %v", err)
	}
}

func TestALinkThatGetsItsTagAsAMendBeginsIsNotCovered(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.create(1, "t")
	code := f.create(1)[0]
	f.open()
	f.beforeSwap.Store(new(func() {
		f.wantEnd(f.mend("t", links.Edit{LongURL: new(newPage)}).ID, "done: 1 done, 1 changed, 0 left")
	}))
	f.edit(code, links.Edit{Tags: &[]string{"t"}})
	f.want(code, "old", "old")
}

func TestALinkThatAMendHasChangedIsNotReused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	code := f.create(1)[0]
	f.edit(code, links.Edit{Tags: &[]string{"t"}})
	f.mend("t", links.Edit{Disabled: new(true)})
	if f.create(1)[0] == code {
		t.Error("a create has returned the disabled link")
	}
}

func TestAMendThatHasEndedIsWrittenToNoMoreLinks(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.create(5, "t")
	job := f.mend("t", links.Edit{LongURL: new(newPage)})
	f.await(job.ID, func(j *wire.Job) bool { return j.Waiting != "" })
	// A job hears that it is cancelled only after its page, so here just its mend is.
	id, _ := link.ParseID(job.ID)
	storetest.Must(t, f.service.Mends.Cancel(t.Context(), id))
	f.open()
	f.wantEnd(job.ID, "done: 0 done, 0 changed, 0 left")
}
