package embedded

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"ringlet/internal/link"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
	"ringlet/internal/service/registry"
	"ringlet/internal/store/storetest"
)

// fates says what a backup does with each key space: the field of [backup.Page] or [backup.Identity] that carries it, or why none does.
var fates = map[string]struct{ carriedIn, or string }{
	"spaceAudit":    {carriedIn: "Events"},
	"spaceJob":      {carriedIn: "JobRows"},
	"spaceClaim":    {carriedIn: "Claims"},
	"spaceDay":      {carriedIn: "Rows"},
	"spaceEntry":    {carriedIn: "Entries"},
	"spaceLimit":    {carriedIn: "ClicksUsed"},
	"spaceLease":    {carriedIn: "Codes"},
	"spaceJournal":  {carriedIn: "Totals"},
	"spaceOpened":   {carriedIn: "Links"},
	"spaceLink":     {carriedIn: "Links"},
	"spaceMeta":     {carriedIn: "ShuffleKey"},
	"spaceTagUse":   {carriedIn: "TagUses"},
	"spaceQuarter":  {carriedIn: "Rows"},
	"spaceTotal":    {carriedIn: "Totals"},
	"spaceUsage":    {carriedIn: "Usage"},
	"spaceVersion":  {carriedIn: "Versions"},
	"spaceImported": {or: "derived from links"},
	"spaceTagged":   {or: "derived from links"},
	"spacePosting":  {or: "derived from links"},
	"spaceDue":      {or: "derived from links, claims and job rows"},
	"spaceTagWord":  {or: "derived from tag uses"},
	"spaceRemoved":  {or: "the clicks that it hides are left out"},
	"spaceErased":   {or: "the content that it points at is left out"},
	"spaceWebhook":  {or: "the server that queued the deliveries sends them"},
	"spaceSource":   {or: "the runs that sent the batches never write to the restored store"},
}

func TestEveryKeySpaceIsDumpedOrDerived(t *testing.T) {
	t.Parallel()
	file, err := parser.ParseFile(token.NewFileSet(), "keys.go", nil, 0)
	storetest.Must(t, err)
	found := 0
	for node := range ast.Preorder(file) {
		spec, isValue := node.(*ast.ValueSpec)
		if !isValue || !strings.HasPrefix(spec.Names[0].Name, "space") {
			continue
		}
		found++
		fate := fates[spec.Names[0].Name]
		_, inPage := reflect.TypeFor[backup.Page]().FieldByName(fate.carriedIn)
		_, inIdentity := reflect.TypeFor[backup.Identity]().FieldByName(fate.carriedIn)
		if !inPage && !inIdentity && fate.or == "" {
			t.Errorf("%s would be lost: dump and load it, add it to storetest's backup, and name it here", spec.Names[0])
		}
	}
	if found != len(fates) {
		t.Errorf("keys.go has %d key spaces, and the table %d", found, len(fates))
	}
}

func backUp(t testing.TB, s *Store) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := backup.Write(t.Context(), &file, s, "test", time.Now())
	storetest.Must(t, err)
	return file.Bytes()
}

// copyOf returns a restored backup of a store.
func copyOf(t *testing.T, s *Store) *Store {
	t.Helper()
	cfg := Config{Dir: "/data", fs: vfs.NewMem()}
	storetest.Must(t, restore(t, cfg, backUp(t, s)))
	return openIdle(t, cfg)
}

func dumped(t *testing.T, s *Store) (items []backup.Item) {
	t.Helper()
	storetest.Must(t, s.Dump(t.Context(), func(item backup.Item) error {
		items = append(items, item)
		return nil
	}))
	return items
}

func TestClicksThatWaitInTheJournalAndTheQueueAreDumped(t *testing.T) {
	t.Parallel()
	s := openIdle(t, Config{})
	r := storetest.Campaign(t, s, 4, nil)
	storetest.Must(t, s.AddClicks(t.Context(), storetest.Opening(r[0], r[2])))
	foldNow(t, s)
	storetest.Must(t, s.AddClicks(t.Context(), storetest.Opening(r[:2]...)), s.AddClicks(t.Context(), storetest.Opening(r[1])))

	restored := copyOf(t, s)
	reporter := clicks.Reporter{Store: restored, Now: time.Now}
	for i, want := range []int64{2, 2, 1, 0} {
		inRows, err := reporter.People(t.Context(), clicks.OfLink(r[i].ID), clicks.Query{From: time.Now().Add(-time.Hour)})
		if total := storetest.People(t, restored, r[i]); total != want || inRows != want || err != nil {
			t.Errorf("link %d has a total of %d, and %d in its rows, %v; want %d", i, total, inRows, err, want)
		}
	}
	if count, err := restored.CountTagged(t.Context(), r[0].ClickedTerms()[0]); count != 3 || err != nil {
		t.Errorf("%d links are listed as clicked, %v", count, err)
	}
}

func TestADumpInTheMiddleOfAFoldCountsEachClickOnce(t *testing.T) {
	t.Parallel()
	s := openIdle(t, Config{})
	clicked, subjects := oneClickEach(1, 3*foldChunk)
	storetest.Must(t, s.AddClicks(t.Context(), clicked))
	cursors, err := s.openCursors(s.db, 1, 1)
	storetest.Must(t, err)
	f := &folding{store: s, last: 1, cursors: cursors}
	f.changed = map[byte]batch{spaceTotal: s.newBatch(), spaceDay: s.newBatch(), spaceQuarter: s.newBatch()}
	storetest.Must(t, f.chunk(t.Context()))
	wantBots(t, copyOf(t, s), subjects, 1)
}

func TestADumpDoesNotSeeLaterWrites(t *testing.T) {
	t.Parallel()
	s := openIdle(t, Config{})
	storetest.Must(t, s.PutEntries(t.Context(), "keys", []registry.Entry{{Name: "first"}}))
	items := 0
	storetest.Must(t, s.Dump(t.Context(), func(backup.Item) error {
		items++
		return s.Insert(t.Context(), storetest.NewRecords(1))[0]
	}))
	if items != 1 {
		t.Errorf("the dump has %d items", items)
	}
}

func TestWhatHasEndedIsNotDumped(t *testing.T) {
	t.Parallel()
	var ahead atomic.Int64
	const day = 24 * time.Hour
	s := openIdle(t, Config{StatsRetention: day, Now: func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }})
	ctx, soon := t.Context(), time.Now().Add(time.Hour)
	r := storetest.NewRecords(2)
	storetest.Must(t, s.Insert(ctx, r)...)
	storetest.Must(t, s.AddClicks(ctx, storetest.OneClick(r[0])))
	foldNow(t, s)
	storetest.Must(t, s.AddClicks(ctx, storetest.OneClick(r[1])))
	purged := storetest.Edit(r[0], func(r *link.Record) { r.PurgeAt = soon })
	heir := storetest.Revise(purged, func(heir *link.Record) { heir.Key, heir.ID = r[1].Key, storetest.NewRecord().ID })
	_, err := s.Claim(ctx, links.ClaimName{1}, []byte("plan"), time.Hour)
	storetest.Must(t, err, s.Swap(ctx, &r[0], &purged), s.Swap(ctx, &r[1], &heir),
		s.PutEntries(ctx, "sign-outs", []registry.Entry{{Name: "n", Until: soon}}),
		s.SwapJobRow(ctx, nil, jobs.Row{List: "l", Value: []byte("v")}, soon),
		s.PutPart(ctx, jobs.File{Job: r[0].ID, Name: jobs.Journal}, jobs.Part{}))
	old, _ := oneClickEach(1, 1)
	storetest.Must(t, s.AddClicks(ctx, old))

	ahead.Store(int64(jobs.KeptFor + day))
	var totals []clicks.Subject
	for _, item := range dumped(t, s) {
		total, isTotal := item.(backup.Total)
		if !isTotal {
			t.Errorf("the dump has %+v", item)
		}
		totals = append(totals, total.Subject)
	}
	if !slices.Equal(totals, []clicks.Subject{old.Entries[0].Subject, clicks.OfWorkspace("")}) {
		t.Errorf("the dump has the totals of %x", totals)
	}
}

func TestARecordThatCannotBeReadIsCarried(t *testing.T) {
	t.Parallel()
	s := openIdle(t, Config{})
	row := linkKey(link.Key{Code: "future"})
	storetest.Must(t, s.db.Set(row, []byte{0xff, 1, 2}, nil))
	if stored, err := copyOf(t, s).get(row); err != nil || !bytes.Equal(stored, []byte{0xff, 1, 2}) {
		t.Errorf("the record is %v, %v", stored, err)
	}
}

// A compaction keeps what a snapshot can see, so a scrub during a dump would leave the content on the disk.
func TestAnErasureIsScrubbedAfterADump(t *testing.T) {
	t.Parallel()
	s := openIdle(t, Config{})
	r := storetest.NewRecord()
	storetest.Must(t, s.Insert(t.Context(), []link.Record{r})...)
	waits := func() bool {
		storetest.Must(t, s.scrub(t.Context()))
		mark, err := s.get(erasedKey(r.ID))
		storetest.Must(t, err)
		return mark != nil
	}
	storetest.Must(t, s.Dump(t.Context(), func(backup.Item) error {
		storetest.Must(t, s.RemoveVersions(t.Context(), &r))
		if !waits() {
			t.Error("the link counts as scrubbed during the dump")
		}
		return nil
	}))
	if waits() {
		t.Error("the link is not scrubbed after the dump")
	}
}
