package node

import (
	"context"

	"ringlet/internal/service/jobs"
)

// openJobs gives each kind of job its worker. The jobs run once the node does.
func (n *Node) openJobs(ctx context.Context) (err error) {
	n.jobs, err = jobs.Open(ctx, jobs.Config{
		Rows: n.store, Files: n.store, Registry: n.store, Audit: n.audit, CPU: n.cpu,
		Region: n.cfg.Region, Alone: n.shared == nil, Now: n.cfg.Now, Logger: n.cfg.Logger,
	})
	return err
}
