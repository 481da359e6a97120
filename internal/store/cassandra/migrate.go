package cassandra

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/gocql/gocql"

	"ringlet/idgen"
	"ringlet/internal/store"
)

// Migration says what [Migrate] should bring about, beside the current schema.
type Migration struct {
	// Regions maps datacenters to their number of replicas. Zero means as many
	// as it has, or for a new region up to three. A region that the keyspace has
	// and this leaves out stays as it is.
	Regions map[string]int
	// Remove names regions that the keyspace must no longer replicate to.
	Remove []string
	// RestoredAge, if set, is the age of the backup that the keyspace was just
	// restored from. Codes that may have been issued since are skipped.
	RestoredAge time.Duration
}

// RegionState is a region as a migration left it.
type RegionState struct {
	Name     string `json:"name"`
	Number   int    `json:"number"`
	Replicas int    `json:"replicas"`
	// Filled is false for an added region until a node there has seen its data.
	Filled bool `json:"filled"`
}

// Report describes the keyspace after a migration.
type Report struct {
	Keyspace      string        `json:"keyspace"`
	SchemaVersion int           `json:"schemaVersion"`
	Regions       []RegionState `json:"regions"`
}

// migrator works on a catalog that it keeps in step with what it writes. Each
// step is safe to repeat, so a migration that was cut short can be run again.
type migrator struct {
	*catalog
	access  *Access
	session *session
	logger  *slog.Logger
}

// Migrate creates or updates the keyspace. With nothing to change it succeeds
// even while regions are down.
func Migrate(ctx context.Context, access Access, want Migration, logger *slog.Logger) (Report, error) {
	s, c, err := bootstrap(ctx, &access, logger, gocql.Quorum, gocql.LocalQuorum, gocql.One)
	if err != nil {
		return Report{}, err
	}
	defer s.close()
	m := &migrator{catalog: c, access: &access, session: s, logger: logger}
	want.Regions = maps.Clone(want.Regions)
	for region, replicas := range want.Regions {
		want.Regions[region] = cmp.Or(replicas, c.replicas[region], min(len(c.nodes[region]), 3))
	}
	if err := m.check(want); err != nil {
		return Report{}, err
	}
	m.warnAboutSignIn(ctx, want)
	if err := m.checkNotRestoring(access.Keyspace); err != nil {
		logger.Warn("no node can start yet", "because", err.Error())
	}
	for _, step := range []struct {
		name string
		run  func(context.Context, Migration) error
	}{
		{"remove regions", m.removeRegions},
		{"create the keyspace", m.createKeyspace},
		{"create the tables", m.createTables},
		{"add regions", m.addRegions},
		{"record the schema version", m.recordVersion},
		{"skip the codes issued since the backup", m.advanceLeases},
	} {
		err := step.run(ctx, want)
		if isRefusal(err) {
			return Report{}, fmt.Errorf("cannot %s: %w", step.name, err)
		}
		if err != nil {
			return Report{}, fmt.Errorf("cannot %s: %w; it is safe to run this again once every Cassandra node is up", step.name, err)
		}
	}
	return m.report(ctx), nil
}

func (m *migrator) check(want Migration) error {
	if err := m.checkNotNewer(m.access.Keyspace); err != nil {
		return err
	}
	if len(m.replicas) == 0 && len(want.Regions) == 0 {
		return fmt.Errorf("a new keyspace needs --regions, as in us=3,eu=3; Cassandra's datacenters are %s", sortedNames(m.nodes))
	}
	isNew := func(region string) bool { return m.replicas[region] == 0 }
	if len(want.Remove) > 0 || want.RestoredAge != 0 || slices.ContainsFunc(slices.Collect(maps.Keys(want.Regions)), isNew) {
		if err := m.checkNotRestoring(m.access.Keyspace); err != nil {
			return err
		}
	}
	for region, replicas := range want.Regions {
		if err := m.checkDatacenter(region); err != nil {
			return err
		}
		has := m.replicas[region]
		switch {
		case slices.Contains(want.Remove, region):
			return fmt.Errorf("the region %s is in both --regions and --remove-region", region)
		case has != 0 && has != replicas:
			return fmt.Errorf("the region %s has %d replicas, not %d: new replicas would answer before they have any links, "+
				"so change the number by hand, one at a time with a repair after each", region, has, replicas)
		case has == 0 && (replicas < 1 || replicas > len(m.nodes[region])):
			return fmt.Errorf("the region %s cannot have %d replicas: its datacenter has %d nodes", region, replicas, len(m.nodes[region]))
		}
	}
	for _, region := range want.Remove {
		if m.replicas[region] == 0 && m.number(region) < 0 {
			return fmt.Errorf("cannot remove the region %q: the keyspace has %s", region, sortedNames(m.replicas))
		}
	}
	return nil
}

func (m *migrator) createKeyspace(ctx context.Context, want Migration) error {
	if m.replicas != nil {
		return nil
	}
	m.logger.Info("creating the keyspace", "keyspace", m.access.Keyspace, "regions", sortedNames(want.Regions))
	ddl := fmt.Sprintf("CREATE KEYSPACE IF NOT EXISTS %q WITH replication = %s", m.access.Keyspace, replication(want.Regions))
	if err := m.session.alter(ctx, ddl); err != nil {
		return err
	}
	return m.readReplicas(ctx, m.session, m.access.Keyspace) // another migration may have come first
}

func (m *migrator) createTables(ctx context.Context, _ Migration) error {
	for _, t := range append(slices.Concat(versions()[m.version:]...), m.missingAdditions()...) {
		m.logger.Debug("creating a table", "table", t.name)
		if err := m.session.alter(ctx, t.create(m.access.Keyspace)); err != nil {
			return err
		}
	}
	if m.shuffleKey != nil {
		return nil
	}
	key := make([]byte, idgen.KeySize)
	_, _ = rand.Read(key) // never fails
	_, err := swapMeta(ctx, m.session, m.access.Keyspace, metaShuffleKey, nil, key)
	return err
}

// recordVersion comes last, and reaches each region last, so that a node which
// sees the version sees the rest.
func (m *migrator) recordVersion(ctx context.Context, _ Migration) error {
	for _, name := range []string{metaShuffleKey, metaRegions, metaAdminKey} {
		m.rewriteMeta(ctx, name)
	}
	if m.version < schemaVersion() {
		var old []byte
		if m.version > 0 {
			old = []byte(strconv.Itoa(m.version))
		}
		m.version = schemaVersion()
		if _, err := swapMeta(ctx, m.session, m.access.Keyspace, metaSchema, old, []byte(strconv.Itoa(m.version))); err != nil {
			return err
		}
	}
	m.rewriteMeta(ctx, metaSchema)
	return nil
}

// rewriteMeta writes a meta row again, as it is, so that added regions have it too.
func (m *migrator) rewriteMeta(ctx context.Context, name string) {
	var value []byte
	var written int64
	read := cqlIn(m.access.Keyspace, "SELECT value, WRITETIME(value) FROM %q.meta WHERE name = ?", name)
	found, err := m.session.one(ctx, read.at(gocql.EachQuorum), &value, &written)
	if found {
		write := cqlIn(m.access.Keyspace, "UPDATE %q.meta USING TIMESTAMP ? SET value = ? WHERE name = ?", written, value, name)
		err = m.session.exec(ctx, write.at(gocql.EachQuorum))
	}
	if err != nil && name == metaSchema {
		m.logger.Warn("not every region answered; if this migration changed anything, run it again when they are back", "err", err)
	}
}

func (m *migrator) advanceLeases(ctx context.Context, want Migration) error {
	if want.RestoredAge == 0 {
		return nil
	}
	for region := range m.replicas {
		s, err := dial(ctx, m.access, m.nodes[region], region, m.logger)
		if err != nil {
			return err
		}
		err = store.SkipIssuedCodes(ctx, leaseRows{s.admin(), m.number(region)}, want.RestoredAge, time.Now())
		s.close()
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *migrator) report(ctx context.Context) Report {
	report := Report{Keyspace: m.access.Keyspace, SchemaVersion: m.version}
	for _, region := range slices.Sorted(maps.Keys(m.replicas)) {
		report.Regions = append(report.Regions, RegionState{region, m.number(region), m.replicas[region], m.filled(ctx, region)})
	}
	return report
}
