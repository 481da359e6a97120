package links

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/registry"
)

const (
	// mendLingers is how long a mend stays in force after its job, for the caches that have not yet heard of each link.
	mendLingers = time.Hour
	// endedMendKept outlasts a partition, so that no region brings an ended mend back.
	endedMendKept = 11 * 24 * time.Hour
)

// Mend is an edit of a tag's links that holds at once. Its job rewrites the links behind it. It is stored as JSON.
type Mend struct {
	// Number is as [link.Record.MendMark] explains.
	Number    int64          `json:"number"`
	Job       link.ID        `json:"job"`
	Workspace string         `json:"workspace"`
	Tag       string         `json:"tag"`
	By        wire.Actor     `json:"by"`
	Change    wire.TagChange `json:"change"`
	// Ends is zero while the job runs.
	Ends      time.Time `json:"ends,omitzero"`
	Cancelled bool      `json:"cancelled,omitzero"`
}

func (m *Mend) covers(tags []string, mark int64) bool {
	return m.Number > mark && slices.Contains(tags, m.Tag)
}

// mendSet has each workspace's mends in force, oldest first. It never changes.
type mendSet map[string][]*Mend

// latest returns the number of the last mend of any of a record's tags, or zero.
func (set mendSet) latest(r *link.Record) int64 { return set.latestOf(r.Workspace, r.Tags) }

func (set mendSet) latestOf(workspace string, tags []string) (number int64) {
	for _, m := range set[workspace] {
		if m.covers(tags, 0) {
			number = m.Number
		}
	}
	return number
}

// Mends holds the mends of all workspaces, as every node does. It is safe for concurrent use.
type Mends struct {
	store   registry.Store
	table   *registry.Table[Mend]
	now     func() time.Time
	inForce atomic.Pointer[mendSet]
	changed chan struct{}
	// generation counts the sets that were published.
	generation atomic.Uint32
	// writing keeps a mend that has ended from being begun again.
	writing sync.Mutex
	// publishing keeps an older set from replacing a newer one.
	publishing sync.Mutex
	all        map[string]*Mend
}

// OpenMends loads the mends, and follows other nodes' changes to them.
func OpenMends(ctx context.Context, store registry.Store, now func() time.Time) (m *Mends, err error) {
	m = &Mends{store: store, now: now, changed: make(chan struct{}, 1)}
	changed := func(all map[string]*Mend) {
		m.publish(all)
		wait.Offer(m.changed)
	}
	m.table, err = registry.Open(ctx, store, "mends", registry.Options[Mend]{Changed: changed, Now: now})
	return m, err
}

// publish works out the mends in force among all, or among the last given if that is nil.
func (m *Mends) publish(all map[string]*Mend) {
	m.publishing.Lock()
	defer m.publishing.Unlock()
	if all != nil {
		m.all = all
	}
	set := mendSet{}
	for _, mend := range m.all {
		if !mend.Cancelled && (mend.Ends.IsZero() || m.now().Before(mend.Ends)) {
			set[mend.Workspace] = append(set[mend.Workspace], mend)
		}
	}
	for _, mends := range set {
		slices.SortFunc(mends, func(a, b *Mend) int { return cmp.Compare(a.Number, b.Number) })
	}
	m.inForce.Store(&set)
	m.generation.Add(1)
}

// Run drops the mends that have ended, until ctx ends.
func (m *Mends) Run(ctx context.Context) {
	for wait.For(ctx, time.Minute) {
		m.table.DropLapsed()
		m.publish(nil)
	}
}

// Changed receives after a mend has begun or ended.
func (m *Mends) Changed() <-chan struct{} { return m.changed }

func (m *Mends) current() mendSet { return *m.inForce.Load() }

// Generation changes after [Mends.InForce] may have.
func (m *Mends) Generation() uint32 { return m.generation.Load() }

// InForce returns the mends in force, by workspace and then oldest first.
func (m *Mends) InForce() (mends []*Mend) {
	set := m.current()
	for _, workspace := range slices.Sorted(maps.Keys(set)) {
		mends = append(mends, set[workspace]...)
	}
	return mends
}

// Latest returns the number of the last mend of any of a link's tags, or zero.
func (m *Mends) Latest(label *link.Label) int64 {
	return m.current().latestOf(label.Workspace, label.Tags)
}

// Cover reports whether any mend covers a link with a [link.Record.MendMark].
func (m *Mends) Cover(label *link.Label, mark int64) bool {
	set := m.current()
	if len(set) == 0 {
		return false
	}
	for _, mend := range set[label.Workspace] {
		if mend.covers(label.Tags, mark) {
			return true
		}
	}
	return false
}

// nextNumber returns a number above that of every mend so far, whatever this node's clock says.
func (m *Mends) nextNumber(ctx context.Context) (int64, error) {
	err := m.table.CatchUp(ctx)
	number := m.now().UnixMicro()
	for _, mend := range m.table.All() {
		number = max(number, mend.Number+1)
	}
	return number, err
}

// Begin puts a mend in force unless it has been, and gives the other nodes time to see it.
func (m *Mends) Begin(ctx context.Context, mend Mend) error {
	if err := m.table.CatchUp(ctx); err != nil {
		return err
	}
	if err := m.put(ctx, mend, func(known *Mend) bool { return known == nil }); err != nil {
		return err
	}
	m.store.AwaitWatchers(ctx)
	return nil
}

// Finish lets a mend lapse, since all its links are rewritten.
func (m *Mends) Finish(ctx context.Context, mend Mend) error {
	mend.Ends = m.now().Add(mendLingers)
	return m.put(ctx, mend, func(known *Mend) bool { return known == nil || !known.Cancelled })
}

// Cancel ends a job's mend at once, and gives the other nodes time to see that.
func (m *Mends) Cancel(ctx context.Context, job link.ID) error {
	mend := Mend{Job: job, Ends: m.now(), Cancelled: true}
	if known := m.table.All()[job.String()]; known != nil {
		mend.Number = known.Number
	}
	if err := m.put(ctx, mend, func(*Mend) bool { return true }); err != nil {
		return err
	}
	m.store.AwaitWatchers(ctx)
	return nil
}

func (m *Mends) cancelled(job link.ID) bool {
	known := m.table.All()[job.String()]
	return known != nil && known.Cancelled
}

func (m *Mends) put(ctx context.Context, mend Mend, replaces func(known *Mend) bool) error {
	m.writing.Lock()
	defer m.writing.Unlock()
	name := mend.Job.String()
	if !replaces(m.table.All()[name]) {
		return nil
	}
	var until time.Time
	if !mend.Ends.IsZero() {
		until = mend.Ends.Add(endedMendKept)
	}
	return m.table.PutUntil(ctx, map[string]*Mend{name: &mend}, until)
}
