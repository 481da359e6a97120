package embedded

import (
	"sync/atomic"
	"syscall"
	"time"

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
	// ampleAt is when there was last seen to be ample room.
	ampleAt atomic.Pointer[time.Time]
}

// Asking is a twentieth of a create's cost, and no disk fills by ample bytes in ampleFor.
const (
	ample    = 4 << 30
	ampleFor = 100 * time.Millisecond
)

// newDisk sizes the reserve. A file system that reports no size is not guarded.
func newDisk(fs vfs.FS, dir string) *disk {
	const least, most = 1 << 20, 128 << 20
	usage, err := fs.GetDiskUsage(dir)
	if err != nil || usage.TotalBytes == 0 {
		return &disk{reserve: most}
	}
	return &disk{fs: fs, dir: dir, reserve: min(max(usage.TotalBytes/4, least), most)}
}

func (d *disk) lacks(bytes uint64) bool {
	if at := d.ampleAt.Load(); d.fs == nil || at != nil && time.Since(*at) < ampleFor {
		return false
	}
	usage, err := d.fs.GetDiskUsage(d.dir)
	if usage.AvailBytes > ample {
		d.ampleAt.Store(new(time.Now()))
	}
	return err == nil && usage.AvailBytes < bytes
}

// roomFor reports whether a write of size bytes leaves the reserve intact.
// The few rows that a node needs in order to start, and so to redirect, may use it,
// and so may revocations and blocks.
func (d *disk) roomFor(space byte, size int) error {
	if (space == spaceLease || space == spaceMeta || space == spaceEntry) && d.roomToFlush() == nil {
		return nil
	}
	if d.lacks(d.reserve + uint64(size)) {
		return link.Errorf(link.ErrNoSpace, "the server's disk is full, so nothing was changed; links still redirect, and writes resume once more than %s is free",
			humanize.IBytes(d.reserve))
	}
	return nil
}

// roomToFlush reports whether Pebble has space to write a memtable out, as it
// does on opening.
func (d *disk) roomToFlush() error {
	if d.lacks(d.reserve / 4) {
		return syscall.ENOSPC
	}
	return nil
}
