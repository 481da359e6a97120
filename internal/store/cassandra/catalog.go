package cassandra

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/gocql/gocql"
)

// regionEntry is an entry in the list of regions, which only grows. Its index is
// the region's number. If a name is there twice, the later entry counts.
// An entry without a name holds a number whose codes a restored backup has used.
type regionEntry struct {
	Name string `json:"name"`
	// Since is when the region was added, in Unix microseconds.
	Since int64 `json:"since"`
	// Founding says that the region was there before any data, so needs no filling.
	Founding bool `json:"founding,omitzero"`
}

// catalog is what Cassandra says about itself and about the keyspace.
type catalog struct {
	// nodes has the CQL addresses in each datacenter, up or not.
	nodes map[string][]string
	// replicas is nil if the keyspace does not exist.
	replicas map[string]int
	tables   []string

	// The rest is zero until a migration has written it.
	version    int
	shuffleKey []byte
	regions    []regionEntry
	// storedRegions is regions as stored, for the condition of a swap.
	storedRegions []byte
	// restoring is set from the start of a restore to its end.
	restoring bool
}

// number returns a region's number, or -1.
func (c *catalog) number(region string) int {
	for number, entry := range slices.Backward(c.regions) {
		if entry.Name == region {
			return number
		}
	}
	return -1
}

// inUse reports whether a number is that of one of the keyspace's regions.
func (c *catalog) inUse(number int) bool {
	name := c.regions[number].Name
	return c.replicas[name] > 0 && c.number(name) == number
}

// missingAdditions returns those of the [additions] that the keyspace lacks.
func (c *catalog) missingAdditions() []table {
	return slices.DeleteFunc(additions(), func(t table) bool { return slices.Contains(c.tables, t.name) })
}

func sortedNames[V any](byName map[string]V) string {
	return strings.Join(slices.Sorted(maps.Keys(byName)), ", ")
}

// readCatalog reads the meta table at the first of the levels that answers.
func readCatalog(ctx context.Context, s *session, keyspace string, levels ...gocql.Consistency) (*catalog, error) {
	c := &catalog{}
	if err := c.readNodes(ctx, s); err != nil {
		return nil, err
	}
	if err := c.readReplicas(ctx, s, keyspace); err != nil || c.replicas == nil {
		return c, err
	}
	var err error
	st := system("SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", keyspace)
	c.tables, err = all(ctx, s, st, func(name *string) []any { return []any{name} })
	if err != nil || !slices.Contains(c.tables, "meta") {
		return c, err
	}
	for _, level := range levels {
		if err = c.readMeta(ctx, s, keyspace, level); err == nil {
			break
		}
	}
	return c, err
}

func system(text string, values ...any) statement { return cql(text, values...).at(gocql.One) }

func (c *catalog) readNodes(ctx context.Context, s *session) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	c.nodes = map[string][]string{}
	// A node's peers leave itself out, so the two answers must come from one
	// node for the list to be whole. With several to choose from, ask again.
	for range 32 {
		self := s.query(ctx, system("SELECT data_center, rpc_address, rpc_port FROM system.local")).Iter()
		peers := s.query(ctx, system("SELECT data_center, native_address, native_port FROM system.peers_v2")).Iter()
		if err := cmp.Or(c.addNodes(self), c.addNodes(peers)); err != nil {
			return err
		}
		known := len(slices.Concat(slices.Collect(maps.Values(c.nodes))...))
		if known > peers.NumRows() {
			break
		}
	}
	return nil
}

func (c *catalog) addNodes(rows *gocql.Iter) error {
	var datacenter string
	var ip net.IP
	var port int
	for rows.Scan(&datacenter, &ip, &port) {
		if ip.IsUnspecified() {
			ip = rows.Host().ConnectAddress()
		}
		address := net.JoinHostPort(ip.String(), strconv.Itoa(port))
		if ip != nil && !slices.Contains(c.nodes[datacenter], address) {
			c.nodes[datacenter] = append(c.nodes[datacenter], address)
		}
	}
	return rows.Close()
}

// readReplication returns a keyspace's replication options, or nil if it does not exist.
func readReplication(ctx context.Context, s *session, keyspace string) (options map[string]string, err error) {
	_, err = s.one(ctx, system("SELECT replication FROM system_schema.keyspaces WHERE keyspace_name = ?", keyspace), &options)
	return options, err
}

func (c *catalog) readReplicas(ctx context.Context, s *session, keyspace string) error {
	replication, err := readReplication(ctx, s, keyspace)
	if replication == nil {
		return err
	}
	if class := replication["class"]; !strings.HasSuffix(class, "NetworkTopologyStrategy") {
		return refusef("the keyspace %s uses %s, and Ringlet needs NetworkTopologyStrategy: alter it, or choose another --keyspace",
			keyspace, class)
	}
	c.replicas = map[string]int{}
	for datacenter, text := range replication {
		if count, _ := strconv.Atoi(text); count > 0 {
			c.replicas[datacenter] = count
		}
	}
	return nil
}

func (c *catalog) readMeta(ctx context.Context, s *session, keyspace string, level gocql.Consistency) error {
	st := cqlIn(keyspace, "SELECT name, value FROM %q.meta WHERE name IN (?, ?, ?)", metaSchema, metaShuffleKey, metaRegions)
	rows, err := allByKey(ctx, s, st.at(level), func(name *string, value *[]byte) []any { return []any{name, value} })
	for name, value := range rows {
		var damage error
		switch name {
		case metaSchema:
			var version string
			version, c.restoring = strings.CutSuffix(string(value), restoreMark)
			c.version, damage = strconv.Atoi(version)
		case metaShuffleKey:
			c.shuffleKey = value
		case metaRegions:
			c.storedRegions = value
			damage = json.Unmarshal(value, &c.regions)
		}
		if damage != nil {
			return refusef("the row %q of %s.meta cannot be read: %v", name, keyspace, damage)
		}
	}
	return err
}

// refusal is an error that waiting will not fix.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }

func (c *catalog) checkNotNewer(keyspace string) error {
	if c.version > schemaVersion() {
		return refusef("the keyspace %s has schema version %d, which is newer than this Ringlet's %d: upgrade Ringlet",
			keyspace, c.version, schemaVersion())
	}
	return nil
}

func (c *catalog) checkDatacenter(region string) error {
	if c.nodes[region] == nil {
		return refusef("the region %q is not a datacenter that Cassandra knows; it has %s (names are case-sensitive)",
			region, sortedNames(c.nodes))
	}
	return nil
}

// checkServable refuses a keyspace that a node of the region cannot serve from.
func (c *catalog) checkServable(keyspace, region string) error {
	return cmp.Or(c.checkMigrated(keyspace, region), c.checkNotRestoring(keyspace))
}

func (c *catalog) checkNotRestoring(keyspace string) error {
	if c.restoring {
		return refusef("a restore into the keyspace %s has not finished: wait for it, or if it has stopped run `ringlet restore` again", keyspace)
	}
	return nil
}

func (c *catalog) checkMigrated(keyspace, region string) error {
	if err := cmp.Or(c.checkDatacenter(region), c.checkNotNewer(keyspace)); err != nil {
		return err
	}
	switch {
	case c.version == 0 || c.shuffleKey == nil:
		return refusef("the keyspace %s has no Ringlet schema: run `ringlet migrate --regions %s=%d` first, "+
			"with the same --cassandra and --keyspace", keyspace, region, min(len(c.nodes[region]), 3))
	case c.version < schemaVersion():
		return refusef("the keyspace %s has schema version %d, and this Ringlet needs %d: run `ringlet migrate`",
			keyspace, c.version, schemaVersion())
	case len(c.missingAdditions()) > 0:
		return refusef("the keyspace %s lacks the table %s, which this Ringlet needs: run `ringlet migrate`",
			keyspace, c.missingAdditions()[0].name)
	case c.replicas[region] == 0 || c.number(region) < 0:
		return refusef("the keyspace %s is not set up for the region %q, only for %s: add it with `ringlet migrate --regions`",
			keyspace, region, sortedNames(c.replicas))
	}
	return nil
}
