// Package upgrade holds back the settings that a node of an earlier release would pass over, until no such node runs.
package upgrade

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/registry"
)

const (
	lookEvery = 2 * time.Second
	// lookTimeout bounds a write's wait for the reports, and for storing them.
	lookTimeout = 8 * time.Second
	// openRow is stored once every region has reported no outdated node.
	openRow = "deciding"
	// maxNamed bounds the nodes that a refusal names.
	maxNamed = 10
)

// regionRow is stored once one region has.
func regionRow(region string) string { return openRow + " in " + region }

// Report says which nodes of an earlier release run in one region.
type Report struct {
	Region string
	// Silent says that the region's store did not answer, so that nothing is known.
	Silent   bool
	Outdated []string
}

// Config holds a gate's collaborators.
type Config struct {
	Registry registry.Store
	// Reports returns one for each region.
	Reports func(context.Context) []Report
	Logger  *slog.Logger
}

// Gate opens once, for all nodes and for good. It is safe for concurrent use.
type Gate struct {
	cfg   Config
	table *registry.Table[bool]
	looks singleflight.Group
}

// Open loads what the regions have reported so far.
func Open(ctx context.Context, cfg Config) (*Gate, error) {
	table, err := registry.Open(ctx, cfg.Registry, "upgrades", registry.Options[bool]{})
	return &Gate{cfg: cfg, table: table}, err
}

// Run looks until the gate opens or ctx ends, so that a region's report is stored before an outage can silence it.
func (g *Gate) Run(ctx context.Context) {
	err := g.Check(ctx)
	if err == nil || ctx.Err() != nil {
		return
	}
	g.cfg.Logger.Info("links cannot be given rules, a split, a password or a click limit yet", "err", err)
	for wait.For(ctx, lookEvery) {
		if g.Check(ctx) == nil {
			g.cfg.Logger.Info("links can now be given rules, a split, a password or a click limit")
			return
		}
	}
}

// Check implements [links.Gate]. It reads nothing once the gate is open.
func (g *Gate) Check(ctx context.Context) error {
	if g.has(openRow) {
		return nil
	}
	// Callers share a look, so it must outlive the one who began it.
	_, err, _ := g.looks.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookTimeout)
		defer cancel()
		return nil, g.look(ctx)
	})
	return err
}

func (g *Gate) has(row string) bool { return g.table.All()[row] != nil }

// look stores what the regions report now, and returns nil if that opens the gate.
func (g *Gate) look(ctx context.Context) error {
	// Another node may just have opened it.
	if err := g.table.Refresh(ctx); err != nil || g.has(openRow) {
		return err
	}
	var outdated, silent []string
	rows := map[string]*bool{}
	for _, report := range g.cfg.Reports(ctx) {
		row := regionRow(report.Region)
		switch {
		case len(report.Outdated) > 0:
			for _, node := range report.Outdated {
				outdated = append(outdated, node+" in "+report.Region)
			}
		case g.has(row):
		case report.Silent:
			silent = append(silent, report.Region)
		default:
			rows[row] = new(true)
		}
	}
	refusal := refuse(outdated, silent)
	if refusal == nil {
		rows[openRow] = new(true)
	}
	if len(rows) > 0 {
		if err := g.table.Put(ctx, rows); err != nil {
			return fmt.Errorf("store the regions' reports: %w", err)
		}
	}
	return refusal
}

// refuse returns nil if neither a node nor a region stands in the way.
func refuse(outdated, silent []string) error {
	var causes []string
	if len(outdated) > maxNamed {
		outdated = append(outdated[:maxNamed], fmt.Sprintf("and %d more", len(outdated)-maxNamed))
	}
	if len(outdated) > 0 {
		causes = append(causes, "upgrade or stop "+strings.Join(outdated, ", "))
	}
	for _, region := range silent {
		causes = append(causes, "bring back the region "+region+", which does not answer and may have such a node")
	}
	if len(causes) == 0 {
		return nil
	}
	const why = "rules, split, password, maxClicks and webhooks must wait until no node of an older version of Ringlet runs, " +
		"since it would ignore them; "
	return &link.Error{Kind: link.ErrConflict, Reason: wire.ReasonUpgradePending, Detail: why + strings.Join(causes, "; ")}
}
