package embedded

import (
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/dustin/go-humanize"

	"ringlet/internal/link"
)

// disk refuses writes while space is short. Pebble cannot go on after a failed
// write to its log, so refusing early is what keeps redirects up.
type disk struct {
	fs  vfs.FS
	dir string
	// reserve is left free for flushes and compactions, and for opening again.
	reserve uint64
}

func newDisk(fs vfs.FS, dir string) (disk, error) {
	usage, err := fs.GetDiskUsage(dir)
	const least, most = 1 << 20, 128 << 20
	return disk{fs: fs, dir: dir, reserve: min(max(usage.TotalBytes/4, least), most)}, err
}

// roomFor reports whether a write of size bytes leaves the reserve intact.
func (d disk) roomFor(size int) error {
	usage, err := d.fs.GetDiskUsage(d.dir)
	if err == nil && usage.AvailBytes < d.reserve+uint64(size) {
		return link.Errorf(link.ErrNoSpace, "the server's disk is full, so nothing was changed; links still redirect, and writes resume once more than %s is free",
			humanize.IBytes(d.reserve))
	}
	return err
}

// roomToOpen reports whether Pebble has space to replay its log into a table.
func (d disk) roomToOpen() error {
	usage, err := d.fs.GetDiskUsage(d.dir)
	if err == nil && usage.AvailBytes < d.reserve/4 {
		return syscall.ENOSPC
	}
	return err
}
