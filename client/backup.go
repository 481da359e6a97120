package client

import (
	"context"

	"ringlet/client/wire"
)

// Backup downloads everything that the server's store holds, as a file for `ringlet restore`. It needs an operator's key.
// The file has secrets, so keep it from others.
func (c *Client) Backup(ctx context.Context) (*Download, error) {
	return c.download(ctx, "/api/v1/backup", nil, wire.MediaTypeBackup)
}
