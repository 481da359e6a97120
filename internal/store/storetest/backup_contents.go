package storetest

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/limits"
	"ringlet/internal/service/links"
	"ringlet/internal/service/registry"
	"ringlet/internal/service/tags"
)

// contents names what fill has stored: an item of each kind that a backup has.
type contents struct {
	workspace string
	// campaign has the links as they are now. The first few are special, and the others fill pages.
	campaign []link.Record
	job      link.ID
	account  access.Account
	start    time.Time
}

const (
	specialLinks = 10
	// The campaign's links by their place. Those up to lastClicked have been opened.
	editedLink, deletedLink, limitedLink, lastClicked, erasedLink, aliasLink = 0, 1, 2, 4, 6, 7
)

func fill(t *testing.T, s Store) *contents {
	t.Helper()
	c := &contents{
		job: link.NewID(time.Now(), mathrand.Uint64()), account: access.Account{Key: rand.Text(), Month: access.MonthOf(time.Now())},
		start: in(-3 * 24 * time.Hour).Truncate(time.Hour),
	}
	c.campaign = Campaign(t, s, 200, func(r *link.Record) {
		r.LongURL += strings.Repeat("x", 14<<10)
		r.Title, r.Ref, r.ImportedClicks, r.MaxClicks, r.PurgeAt = "Spring sale", rand.Text(), 3, 9, in(time.Hour)
	})
	c.workspace = c.campaign[0].Workspace
	c.fillClicks(t, s)
	c.fillHistory(t, s)
	c.fillState(t, s)
	// These are still on their way to the rows and the lists.
	Must(t, s.AddClicks(t.Context(), Opening(c.campaign[lastClicked-1:lastClicked+1]...)))
	return c
}

func (c *contents) fillClicks(t *testing.T, s Store) {
	var visits []click
	for i := range 60 {
		label := new(c.campaign[i%lastClicked].Label())
		visits = append(visits, click{c.start.Add(time.Duration(i) * 73 * time.Minute), label, fmt.Sprint("r", i%3, ".test"), i%7 == 0})
	}
	source := mathrand.Int64N(1 << 62)
	for i, part := range slices.Collect(slices.Chunk(visits, 6)) {
		Must(t, s.AddClicks(t.Context(), sum(source, int64(i+1), part)))
	}
	s.Fold(t, clicks.OfTag(c.workspace, "a"))
	Must(t, s.AddClicks(t.Context(), sum(source+1, 1, visits[:9])))
	wantGrant(t, s, limits.Of(&c.campaign[limitedLink]), 4, limits.Grant{Taken: 4, Used: 4})
}

func (c *contents) fillHistory(t *testing.T, s Store) {
	edit := func(i int, change func(*link.Record)) {
		c.campaign[i] = swap(t, s, &c.campaign[i], Edit(c.campaign[i], change))
	}
	remove := func(r *link.Record) {
		revision := r.Revision
		*r = r.Tombstone(in(time.Hour))
		r.Revision = revision
	}
	edit(editedLink, retitle("Summer sale"))
	edit(editedLink, func(r *link.Record) { r.Tags, r.PurgeAt = []string{"a", "b"}, time.Time{} })
	edit(deletedLink, remove)
	edit(erasedLink, remove)
	edit(erasedLink, func(r *link.Record) { r.Erased = true })
	Must(t, s.RemoveVersions(t.Context(), &c.campaign[erasedLink]))
	alias := newAlias(link.Key{Domain: 7, Code: "Sale" + rand.Text()})
	alias.Origin, alias.Workspace = link.Chosen, c.workspace
	c.campaign[aliasLink] = swap(t, s, nil, alias)
	for _, action := range []wire.Action{wire.LinkUpdated, wire.LinkDeleted, wire.LinkUpdated} {
		event := wire.Event{Workspace: c.workspace, Action: action, Actor: wire.Actor{Kind: wire.ActorPerson, ID: "p1", Name: "Ada"}}
		Must(t, auditLog(s).Record(t.Context(), event, c.workspace+"2"))
	}
}

func auditLog(s Store) *audit.Log { return audit.New(s, 0, time.Now, slog.New(slog.DiscardHandler)) }

func (c *contents) fillState(t *testing.T, s Store) {
	ctx := t.Context()
	entries := []registry.Entry{{Name: "ü", Value: []byte(`{}`)}, {Name: "removed"}, {Name: "brief", Value: []byte("1"), Until: in(time.Hour)}}
	_, err := s.Claim(ctx, c.claim(), []byte("plan"), time.Hour)
	Must(t, err, s.SetAdminKey(ctx, []byte("the admin key")), s.PutEntries(ctx, "keys", entries),
		s.PutUsage(ctx, c.account, 1, 5, []byte("one")), s.PutUsage(ctx, c.account, 1<<60, 1, []byte("two")),
		s.AddUses(ctx, c.workspace, []tags.Use{tags.NewUse("a", c.start), tags.NewUse("Été sale", c.start)}),
		s.AddUses(ctx, c.workspace, []tags.Use{tags.NewUse("a", time.Now())}),
		s.SwapJobRow(ctx, nil, jobs.Row{List: c.workspace, Name: "job", Value: []byte("done")}, in(time.Hour)))
	for _, name := range []jobs.FileName{jobs.Journal, jobs.Input} {
		for _, number := range []int{0, 3} {
			Must(t, s.PutPart(ctx, jobs.File{Job: c.job, Name: name}, jobs.Part{Number: number, Data: fmt.Append(nil, name, number)}))
		}
	}
}

func (c *contents) claim() (name links.ClaimName) {
	copy(name[:], c.workspace)
	return name
}

// answers has what a store says to each question, as JSON.
type answers map[string]string

// note returns the function that takes a call's results.
func (a answers) note(question ...any) func(value any, err error) {
	return func(value any, err error) {
		text, _ := json.Marshal(value) // plain data
		a[fmt.Sprintln(question...)] = fmt.Sprint(string(text), " ", err)
	}
}

// read waits for the lists of clicked links, and then asks for everything.
func (c *contents) read(t *testing.T, s Source) answers {
	t.Helper()
	opened := slices.Delete(slices.Clone(c.campaign[:lastClicked+1]), deletedLink, deletedLink+1)
	wantClicked(t, s, c.workspace, "a", opened...)
	a := answers{}
	for i, r := range c.campaign {
		stored, err := s.Get(t.Context(), r.Key)
		a.note("link", i)(stored.Append(nil), err)
	}
	for i, r := range c.campaign[:specialLinks] {
		a.note("postings of link", i)(postedUnder(t, s, r), nil)
		a.note("versions of link", i)(s.Versions(t.Context(), r.Key, r.ID, math.MaxInt64, 10))
		a.note("clicks used of link", i)(s.ClicksUsed(t.Context(), r.ID))
		c.readClicks(t, s, a, fmt.Sprint("link ", i), clicks.OfLink(r.ID))
	}
	c.readClicks(t, s, a, "the workspace", clicks.OfWorkspace(c.workspace))
	for _, tag := range []string{"a", "b"} {
		c.readClicks(t, s, a, tag, clicks.OfTag(c.workspace, tag))
		a.note("imported clicks of", tag)(s.SumImported(t.Context(), link.NewTerm(c.workspace, link.ByTag, tag)))
		for _, kind := range []link.TermKind{link.ByTag, link.ByClicked} {
			term := link.NewTerm(c.workspace, kind, tag)
			a.note("count", string(kind), tag)(s.CountTagged(t.Context(), term))
			a.note("list", string(kind), tag)(s.Postings(t.Context(), term, link.ID{}, 1000))
		}
	}
	c.readState(t, s, a)
	return a
}

func (c *contents) readClicks(t *testing.T, s Store, a answers, name string, subject clicks.Subject) {
	reporter := clicks.Reporter{Store: s, Region: Region, Now: func() time.Time { return c.start.Add(4 * 24 * time.Hour) }}
	from := c.start.Add(5*time.Hour + 15*time.Minute)
	for i, q := range []clicks.Query{{}, {From: from, To: from.Add(30 * time.Hour), Hourly: true}} {
		q.Zone = time.UTC
		report, err := reporter.Report(t.Context(), subject, q)
		Must(t, err)
		for i := range report.Sent {
			report.Sent[i].Examples = nil // any fold may choose others
		}
		a.note("report", i, "of", name)(report, nil)
	}
	totals, err := s.ClickTotals(t.Context(), []clicks.Subject{subject})
	Must(t, err)
	if subject.IsTag() {
		totals[0].Opened = clicks.Opened{}
	}
	a.note("total of", name)(totals, nil)
}

// Region is the name that an embedded store must be given for [RunBackup].
const Region = "home"

func (c *contents) readState(t *testing.T, s Source, a answers) {
	ctx := t.Context()
	a.note("shuffle key")(s.Region().ShuffleKey, nil)
	a.note("admin key")(s.AdminKey(ctx))
	entries, err := s.Entries(ctx, "keys")
	for _, e := range entries {
		a.note("entry", e.Name)([]any{string(e.Value), e.Version, e.Until.IsZero()}, err)
	}
	a.note("claim")(s.Claimed(ctx, c.claim()))
	a.note("usage")(s.Usage(ctx, c.account))
	a.note("job rows")(s.JobRows(ctx, c.workspace, "z", 10))
	for from := range 5 {
		a.note("journal from", from)(s.NextPart(ctx, jobs.File{Job: c.job, Name: jobs.Journal}, from))
	}
	a.note("tags")(allUses(t, s, c.workspace, 10), nil)
	found, _, err := s.UsesByWord(ctx, c.workspace, "ete", 10)
	a.note("tags by word")(found, err)
	for _, workspace := range []string{c.workspace, c.workspace + "2"} {
		for _, q := range []audit.Query{{}, {Actor: "ada"}, {Action: wire.LinkDeleted}} {
			q.Limit = 10
			a.note("events of", workspace, q.Actor, q.Action)(auditLog(s).Read(ctx, []string{workspace}, q))
		}
	}
}

// await checks that a store gives some answers, at the latest once its counts have caught up.
func (c *contents) await(t *testing.T, stage string, s Source, want answers) {
	t.Helper()
	var wrong []string
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		got := c.read(t, s)
		wrong = nil
		for question, answer := range want {
			if got[question] != answer {
				wrong = append(wrong, question+Difference(got[question], answer))
			}
		}
		if wrong == nil {
			return
		}
	}
	t.Fatalf("%s:\n%s", stage, strings.Join(wrong, "\n"))
}

// Difference shows where two long texts part.
func Difference(got, want string) string {
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	from := max(same-120, 0)
	return fmt.Sprintf(" got …%.400s\nwant …%.400s", got[from:], want[from:])
}

// change checks that a restored store goes on from what it was given.
func (c *contents) change(t *testing.T, s Store) {
	t.Helper()
	if _, err := s.NextPart(t.Context(), jobs.File{Job: c.job, Name: jobs.Input}, 0); !errors.Is(err, link.ErrNotFound) {
		t.Errorf("a job's input was restored: %v", err)
	}
	r := c.campaign
	wantGrant(t, s, limits.Of(&r[limitedLink]), 9, limits.Grant{Taken: 5, Used: 9})
	before := People(t, s, r[editedLink])
	Must(t, s.AddClicks(t.Context(), Opening(r[editedLink], r[specialLinks])))
	retag(t, s, r[lastClicked], "b")
	wantClicked(t, s, c.workspace, "a", r[editedLink], r[limitedLink], r[lastClicked-1], r[specialLinks])
	wantClicked(t, s, c.workspace, "b", r[editedLink], r[lastClicked])
	if after := People(t, s, r[editedLink]); after != before+1 {
		t.Errorf("a link had %d clicks, and has %d after one more", before, after)
	}
	if err := s.Insert(t.Context(), []link.Record{newRival(r[deletedLink])})[0]; !errors.Is(err, link.ErrConflict) {
		t.Errorf("taking a deleted link's code gives %v", err)
	}
}

func newRival(holder link.Record) link.Record {
	r := NewRecord()
	r.Key = holder.Key
	return r
}
