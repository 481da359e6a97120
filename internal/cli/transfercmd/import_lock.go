package transfercmd

import (
	"context"
	"crypto/rand"
	"net/http"
	"sync"
	"time"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/remote"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/transfer"
)

const (
	askForLockEvery = time.Second / 2
	renewLockEvery  = 2 * time.Second
)

// lockCampaign waits for the campaign's other imports and uploads, so that the rows get their settings and are compared with their links.
// If the file's refs are compared, later ones wait until unlock is called. It fails only if ctx ends.
func (m *importing) lockCampaign(ctx context.Context, s remote.Session, file *transfer.File) (unlock func(), err error) {
	tags := m.opts.Tags
	if len(tags) == 0 || !file.IsCampaign() || m.dryRun {
		return func() {}, nil
	}
	holder := rand.Text()
	release := func() {
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewLockEvery)
		defer cancel()
		_ = s.API.UnlockCampaign(last, holder, tags...) // else it lapses
	}
	if err := awaitLock(ctx, s, holder, tags); err != nil || !file.HasRefs() || m.existing == wire.ExistingNew {
		release()
		return func() {}, err
	}
	held, stop := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for wait.For(held, renewLockEvery) {
			_ = s.API.LockCampaign(ctx, holder, tags...) // the next call tries again
		}
	})
	return func() {
		stop()
		renewing.Wait()
		release()
	}, nil
}

// awaitLock returns once nobody else is known to have the lock. A region that is cut off can give none, and must still make links.
func awaitLock(ctx context.Context, s remote.Session, holder string, tags []string) error {
	lock := func() error { return s.API.LockCampaign(ctx, holder, tags...) }
	err := lock()
	if remote.Status(err) == http.StatusTooManyRequests {
		err = client.Retry(ctx, nil, lock)
	}
	if remote.Status(err) == http.StatusConflict {
		s.Tell("Waiting, because %v.", err)
	}
	for remote.Status(err) == http.StatusConflict && wait.For(ctx, askForLockEvery) {
		err = client.Retry(ctx, nil, lock)
	}
	return ctx.Err()
}
