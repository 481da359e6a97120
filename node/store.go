package node

import (
	"cmp"
	"context"
	"log/slog"
	"net/url"
	"time"

	"ringlet/idgen"
	"ringlet/internal/link/destination"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/blocklist"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/limits"
	"ringlet/internal/service/links"
	"ringlet/internal/service/registry"
	"ringlet/internal/service/reindex"
	"ringlet/internal/service/tags"
	"ringlet/internal/service/webhooks"
	"ringlet/internal/store"
	"ringlet/internal/store/cassandra"
	"ringlet/internal/store/embedded"
)

// backend gathers the roles for wiring. No service sees more than its own.
type backend interface {
	links.Links
	links.Index
	reindex.Index
	links.Versions
	links.Claims
	limits.Store
	idgen.Leases
	access.AdminKeys
	access.Ledger
	registry.Store
	audit.Store
	jobs.Rows
	jobs.Files
	webhooks.Store
	tags.Store
	clicks.Writer
	clicks.Recogniser
	clicks.Reader
	clicks.Backfiller
	backup.Source
	Region() store.Region
	Minted(code string) (id idgen.ID, region string, ok bool)
	Health(ctx context.Context) error
	Close() error
}

func (n *Node) openStore(ctx context.Context) (err error) {
	if len(n.cfg.Cassandra.Hosts) > 0 {
		n.shared, err = cassandra.Open(ctx, cassandra.Config{
			Access: n.cfg.Cassandra, Region: n.cfg.Region, WriteConsistency: n.cfg.WriteConsistency,
			StatsRetention: n.cfg.StatsRetention, AuditRetention: n.cfg.AuditRetention, Logger: n.cfg.Logger,
		})
		n.store = n.shared
		return err
	}
	n.store, err = embedded.Open(embedded.Config{
		Dir:            n.cfg.DataDir,
		Region:         n.cfg.Region,
		SweepEvery:     min(max(n.cfg.GoneFor, time.Second), time.Minute),
		StatsRetention: n.cfg.StatsRetention,
		AuditRetention: n.cfg.AuditRetention,
		CPU:            n.cpu,
		Logger:         n.cfg.Logger,
		Now:            n.cfg.Now,
	})
	return err
}

// Migration says what [Migrate] should bring about.
type Migration = cassandra.Migration

// MigrationReport describes a keyspace after [Migrate].
type MigrationReport = cassandra.Report

// Migrate creates or updates the Cassandra keyspace, as `ringlet migrate` does.
// It is safe to repeat. A nil logger discards the progress.
func Migrate(ctx context.Context, access Cassandra, want Migration, logger *slog.Logger) (MigrationReport, error) {
	return cassandra.Migrate(ctx, access, want, cmp.Or(logger, slog.New(slog.DiscardHandler)))
}

// openRegistries loads what every node holds whole, and admins change at run time.
func (n *Node) openRegistries(ctx context.Context, base *url.URL, policy *destination.Policy) (err error) {
	n.audit = audit.New(n.store, n.cfg.AuditRetention, n.cfg.Now, n.cfg.Logger)
	n.background(n.audit.Run)
	if n.blocklist, err = blocklist.Open(ctx, n.store, n.audit, n.cfg.Now); err != nil {
		return err
	}
	if err := n.openAccess(ctx); err != nil {
		return err
	}
	n.domains, err = domains.Open(ctx, domains.Config{
		Store: n.store, Base: base, Policy: policy, Blocklist: n.blocklist, Workspaces: n.guard, Audit: n.audit,
	})
	return err
}

func (n *Node) openAccess(ctx context.Context) error {
	// The shuffle key is the one secret that all nodes of all regions have.
	secret := n.store.Region().ShuffleKey
	adminHash, err := access.LoadAdminKey(ctx, n.store, secret, n.cfg.AdminKey, n.cfg.NewAdminKey, n.cfg.Logger)
	if err != nil {
		return err
	}
	n.guard, err = access.OpenGuard(ctx, access.Config{
		Store: n.store, Audit: n.audit, AdminHash: adminHash, Salt: secret, Operators: n.cfg.operators, Now: n.cfg.Now,
	})
	if err != nil {
		return err
	}
	n.background(n.guard.Run)
	var signInSecret string
	if provider := n.cfg.OIDC; provider.Issuer != "" {
		signInSecret = provider.Issuer + " " + provider.ClientSecret
	}
	if n.sessions, err = access.OpenSessions(ctx, n.guard, signInSecret); err != nil {
		return err
	}
	if n.cfg.AdminKey != "" {
		if err := n.sessions.Prepare(ctx, n.cfg.AdminKey); err != nil {
			n.cfg.Logger.Warn("the admin key's first sign-in will need the store", "err", err)
		}
	}
	n.meter = access.NewMeter(n.store, n.cfg.Now)
	n.background(n.meter.Run)
	return nil
}
