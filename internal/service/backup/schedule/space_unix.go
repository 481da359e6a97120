//go:build linux || darwin

package schedule

import "syscall"

// diskSpace returns the size of a folder's disk and its free bytes, or zeros if it does not tell.
func diskSpace(dir string) (size, free uint64) {
	var stat syscall.Statfs_t
	if syscall.Statfs(dir, &stat) != nil {
		return 0, 0
	}
	return stat.Blocks * uint64(stat.Bsize), stat.Bavail * uint64(stat.Bsize)
}
