package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"ringlet/test/rig"
)

// profile saves a CPU profile if one was asked for. It takes a run of its
// own, because profiling costs CPU time.
func (l *lab) profile(ctx context.Context, name string, node *rig.Node, work load) error {
	return l.profileNodes(ctx, map[string]*rig.Node{name: node}, node.URL, work)
}

// profileNodes profiles several nodes, each under a name, during one load. All
// such loads last as long, so that none outweighs the others when profiles are merged.
func (l *lab) profileNodes(ctx context.Context, nodes map[string]*rig.Node, url string, work load) error {
	if l.profileDir == "" {
		return nil
	}
	if err := os.MkdirAll(l.profileDir, 0o755); err != nil {
		return err
	}
	work.duration = min(l.duration, rig.Patience/2)
	var saving sync.WaitGroup
	results := make(chan error, len(nodes))
	for name, node := range nodes {
		saving.Go(func() { results <- saveProfile(node, work.duration, filepath.Join(l.profileDir, name+".pprof")) })
	}
	_, err := l.apply(ctx, url, work)
	saving.Wait()
	for range nodes {
		err = errors.Join(err, <-results)
	}
	if err != nil {
		return fmt.Errorf("profile: %w", err)
	}
	return nil
}

func saveProfile(node *rig.Node, length time.Duration, file string) error {
	res, err := node.Internal.Do(http.MethodGet, fmt.Sprintf("/debug/pprof/profile?seconds=%.0f", length.Seconds()), nil)
	if err != nil {
		return err
	}
	if res.Status != http.StatusOK {
		return fmt.Errorf("status %d: %s", res.Status, res.Body)
	}
	log.Printf("  saving %s", file)
	return os.WriteFile(file, res.Body, 0o644)
}
