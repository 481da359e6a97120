package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/gocql/gocql"

	"ringlet/test/chaos/heavy"
	"ringlet/test/rig"
)

func TestOneKeysListsFailNobodyElse(t *testing.T) {
	const lists, rounds, mostLogLines = 64, 20, 20
	nodes := newRegionAlone(t).ring("ab")
	flooded := nodes[0]
	uncached := makeLinks(t, flooded, rounds*len(nodes))
	workspace, err := heavy.New(flooded.Client, 1000)
	rig.Check(t, err)
	logLines := func() int { return strings.Count(nodes[0].Stderr()+nodes[1].Stderr(), "\n") }
	linesBefore, reads := logLines(), growth(t, storeReads, nodes...)

	ctx, stop := context.WithCancel(t.Context())
	var listing sync.WaitGroup
	defer listing.Wait()
	defer stop()
	for range lists {
		listing.Go(func() {
			for ctx.Err() == nil {
				if err := workspace.Send(flooded.Client, heavy.List); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	rig.Eventually(t, func() error {
		waiting, err := flooded.Metric("ringlet_waiting", `queue="statements"`)
		if err == nil && (waiting == 0 || workspace.Statuses()[http.StatusOK] == 0) {
			return errors.New("no statement waits, or no list has been served")
		}
		return err
	})

	for i, l := range uncached {
		n := nodes[i%len(nodes)]
		_, err := n.Create(rig.Fields{"longUrl": rig.NewURL()})
		health := n.Call(http.MethodGet, "/-/region-health", nil, nil, http.StatusOK)
		if err := errors.Join(err, health, n.Redirects(l.Code, l.LongURL)); err != nil {
			t.Fatalf("on %s: %v", n.name, err)
		}
	}
	lines := logLines() - linesBefore
	t.Logf("the lists' statuses: %v; %d log lines", workspace.Statuses(), lines)
	if reads() < len(uncached) || lines > mostLogLines {
		t.Errorf("%d store reads and %d log lines, want at least %d and at most %d", reads(), lines, len(uncached), mostLogLines)
	}
}

func TestFailingVisitsAreLoggedAtABoundedRate(t *testing.T) {
	const visits, mostLogLines = 500, 20
	r := newRegionAlone(t)
	n := r.ring("a")[0]
	config := gocql.NewCluster(strings.Split(r.hosts, ",")...)
	config.Timeout = rig.Patience
	session, err := config.CreateSession()
	rig.Check(t, err)
	defer session.Close()
	rig.Check(t, session.Query("DROP TABLE "+r.keyspace+".links").Exec())

	rig.Check(t, rig.Each(visits, 8, func(i int) error { return n.Answers(fmt.Sprint("code-", i), http.StatusServiceUnavailable) }))
	rig.Check(t, n.Stop())
	if lines := strings.Count(n.Stderr(), "answering 503 to visitors"); lines == 0 || lines > mostLogLines {
		t.Errorf("%d failed visits made %d log lines, want 1 to %d", visits, lines, mostLogLines)
	}
}
