package node

import (
	"context"

	"ringlet/client/wire"
	"ringlet/internal/service/bulk"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
	"ringlet/internal/service/reindex"
	"ringlet/internal/transfer/upload"
)

// openJobs loads what every node knows of the jobs in progress. They run once the node does.
func (n *Node) openJobs(ctx context.Context) (err error) {
	if n.mends, err = links.OpenMends(ctx, n.store, n.cfg.Now); err != nil {
		return err
	}
	n.background(n.mends.Run)
	n.jobs, err = jobs.Open(ctx, jobs.Config{
		Rows: n.store, Files: n.store, Registry: n.store, Audit: n.audit, CPU: n.cpu, Finished: n.webhooks.JobFinished,
		Region: n.cfg.Region, Alone: n.shared == nil, Now: n.cfg.Now, Logger: n.cfg.Logger,
	})
	return err
}

// registerWorkers gives each kind of job its worker.
func (n *Node) registerWorkers() {
	n.bulk = &bulk.Service{Jobs: n.jobs, Links: n.links, Mends: n.mends, Domains: n.domains, Counter: n.store, Nodes: n.cluster}
	n.bulk.Register()
	n.uploads = upload.New(upload.Config{
		Jobs: n.jobs, Links: n.links, Domains: n.domains, Meter: n.meter, Style: n.cfg.style, DefaultTTL: n.cfg.DefaultTTL, Now: n.cfg.Now,
	})
	n.jobs.Register(wire.JobUpload, n.uploads)
}

// openReindex names what is to be done for the links of an earlier release.
func (n *Node) openReindex(ctx context.Context) (err error) {
	clicked := &clicks.Backfill{Store: n.store, Now: n.cfg.Now}
	n.reindex, err = reindex.Open(ctx, reindex.Config{
		Hooks: []reindex.Hook{n.store.PostSearchTerms, n.tags.Backfill, clicked.Page},
		Links: n.links, Jobs: n.jobs, Registry: n.store, Workspaces: n.guard.AllWorkspaces, Outdated: n.cluster.Outdated,
		BeginWrite: n.move.BeginWrite, Now: n.cfg.Now, Logger: n.cfg.Logger,
	})
	return err
}
