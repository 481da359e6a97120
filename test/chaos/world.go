package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ringlet/test/cassandra"
	"ringlet/test/chaos/history"
	"ringlet/test/chaos/network"
	"ringlet/test/rig"
)

// scenario has the region of each Cassandra node, and the Ringlet nodes in a region.
type scenario struct {
	cassandra []string
	perRegion int
}

func scenarios() map[string]scenario {
	return map[string]scenario{
		"regions":  {[]string{"us", "eu", "ap"}, 2},
		"replicas": {[]string{"us", "us", "us"}, 3},
	}
}

func (s scenario) regions() []string { return slices.Compact(slices.Clone(s.cassandra)) }

func (s scenario) places() (places []history.Place) {
	for _, region := range s.regions() {
		for number := 1; number <= s.perRegion; number++ {
			places = append(places, history.Place{Region: region, Node: fmt.Sprint(region, "-", number)})
		}
	}
	return places
}

// world is what outlasts a run: the networks, Cassandra and the keyspace.
type world struct {
	scenario
	network *network.Network
	cluster *cassandra.Cluster
	sites   []*site
}

func (w *world) startCassandra(hints bool) (err error) {
	placed := map[string]int{}
	place := func(_ int, name string) (string, []string) {
		placed[name]++
		region := w.network.Region(name)
		return region.Address(placed[name]), region.Wrap()
	}
	w.cluster, err = cassandra.Start(cassandra.Options{Regions: w.cassandra, NoHints: !hints, Place: place})
	return err
}

func (w *world) migrate(ctx context.Context, program, home string) error {
	replicas := map[string]int{}
	for _, region := range w.cassandra {
		replicas[region]++
	}
	var list []string
	for _, region := range slices.Sorted(maps.Keys(replicas)) {
		list = append(list, fmt.Sprint(region, "=", replicas[region]))
	}
	first := w.cluster.Nodes[0]
	user := rig.NewNode(program, home)
	user.Wrap = w.network.Region(first.Region).Wrap()
	process, err := rig.Launch(user.Command("migrate", "--cassandra", first.Host, "--regions", strings.Join(list, ",")))
	if err != nil {
		return err
	}
	// On a starved machine this takes minutes.
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	defer context.AfterFunc(ctx, process.Kill)()
	<-process.Done()
	if code, _ := process.Wait(); code != 0 {
		return fmt.Errorf("ringlet migrate: exit code %d\n%s", code, process.Stderr())
	}
	return nil
}
