package api

import (
	"context"
	"io"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/outbound/cdn"
	"ringlet/internal/server/listener"
	"ringlet/internal/service/access"
	"ringlet/internal/service/backup"
)

// BackupPause lets a backup be piped into a program that stops reading for a while, as a restore or a prompt for a passphrase does.
const BackupPause = 5 * time.Minute

func (a *API) registerBackup() {
	op := a.operations("Backups", access.Operator)("getBackup", "GET /api/v1/backup", "Download a backup")
	handleRaw(a, withDownload(op, "All that the store holds, for ringlet restore.", wire.MediaTypeBackup), a.backup)
}

func (a *API) backup(ctx context.Context, caller *access.Principal, _ *none) (*downloadOutput, error) {
	req := callOf(ctx).req
	// A link, such as one in a short link's destination, must not make a signed-in browser save the server's secrets.
	if _, byKey := BearerKey(req); !byKey && checkOwnScript(req) != nil {
		return nil, link.Errorf(link.ErrForbidden,
			`a backup is not sent to a browser that follows a link; run "ringlet backup", or send Authorization: Bearer KEY`)
	}
	req.Response.Header.Set("Cache-Control", cdn.NoStore+", no-transform")
	req.Response.Header.Set("X-Accel-Buffering", "no") // or nginx would spool it to a file of its own
	listener.AllowPauses(req, BackupPause)
	return download(ctx, wire.MediaTypeBackup, backup.FileName("", a.cfg.Now()), func(ctx context.Context, w io.Writer) error {
		return a.cfg.Backups.Download(ctx, caller, w)
	})
}
