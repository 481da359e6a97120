package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"slices"

	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

const (
	keyspaceName = "ringlet"
	regionName   = "us"
)

// A keyspace is Ringlet's schema on one real Cassandra node, with the method's links.
type keyspace struct {
	cluster *cassandra.Cluster
	name    string
	links   []link
}

// sharedKeyspace starts and seeds Cassandra the first time that it is called.
// It stops the servers that are running then.
func (l *lab) sharedKeyspace(ctx context.Context) (*keyspace, error) {
	if l.keyspace != nil {
		return l.keyspace, nil
	}
	if err := cassandra.Check(1); err != nil {
		return nil, fmt.Errorf("%w; or leave this scenario out with -scenarios", err)
	}
	log.Printf("  starting Cassandra %s", cassandra.Version)
	cluster, err := cassandra.Start(cassandra.Options{Regions: []string{regionName}, FullJIT: true})
	if err != nil {
		return nil, err
	}
	k := &keyspace{cluster: cluster, name: keyspaceName}
	if err := k.fill(ctx, l); err != nil {
		return nil, errors.Join(err, cluster.Close())
	}
	l.keyspace = k
	return k, nil
}

// emptyKeyspace names another keyspace beside the shared one, whose links have warmed Cassandra up.
func (l *lab) emptyKeyspace(ctx context.Context) (*keyspace, error) {
	shared, err := l.sharedKeyspace(ctx)
	if err != nil {
		return nil, err
	}
	return &keyspace{cluster: shared.cluster, name: cassandra.NewKeyspace()}, nil
}

// migrateAndStart makes the keyspace, and starts a node on it.
func (k *keyspace) migrateAndStart(l *lab) (*rig.Node, error) {
	node, err := k.newNode(l)
	if err != nil {
		return nil, err
	}
	if err := k.migrate(node); err != nil {
		return nil, err
	}
	return node, l.start(node)
}

func (k *keyspace) migrate(node *rig.Node) error {
	return node.Run(slices.Concat([]string{"migrate", "--regions", regionName + "=1"}, k.accessFlags())...)
}

func (k *keyspace) fill(ctx context.Context, l *lab) error {
	node, err := k.migrateAndStart(l)
	if err != nil {
		return err
	}
	defer l.stopServers()
	// A JVM that has compiled nothing yet can stall past a statement's timeout.
	for range 3 {
		if k.links, err = l.seed(ctx, node.Client, l.links); rig.Status(err) != http.StatusServiceUnavailable {
			break
		}
		log.Printf("  Cassandra stalled; the node's log:\n%s", node.Logs())
	}
	return err
}

// drop keeps a keyspace's compactions out of the next run.
func (k *keyspace) drop(ctx context.Context) error {
	session, err := k.cluster.Nodes[0].Session()
	if err != nil {
		return err
	}
	defer session.Close()
	return session.Query("DROP KEYSPACE " + k.name).WithContext(ctx).Exec()
}

func (k *keyspace) host() string { return k.cluster.Nodes[0].Host }

func (k *keyspace) accessFlags() []string {
	return []string{"--cassandra", k.host(), "--keyspace", k.name}
}

// newNode describes a node on this keyspace that may use any core.
func (k *keyspace) newNode(l *lab, flags ...string) (*rig.Node, error) {
	node, err := l.newNode(slices.Concat(k.accessFlags(), []string{"--region", regionName}, flags)...)
	if err != nil {
		return nil, err
	}
	node.DataDir = ""
	return node, nil
}

func (k *keyspace) close() {
	if err := k.cluster.Close(); err != nil {
		log.Print("clean up: ", err)
	}
}
