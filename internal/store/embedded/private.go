package embedded

import (
	"io"
	"os"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// privateFS makes files for their owner alone, so that they stay so when they are copied out of their folder.
type privateFS struct{ vfs.FS }

// restrict ignores a failure, since some file systems have no modes, and the folder is private in any case.
func restrict(name string) { _ = os.Chmod(name, 0o600) }

func (fs privateFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	defer restrict(name)
	return fs.FS.Create(name, category)
}

func (fs privateFS) OpenReadWrite(name string, category vfs.DiskWriteCategory, opts ...vfs.OpenOption) (vfs.File, error) {
	defer restrict(name)
	return fs.FS.OpenReadWrite(name, category, opts...)
}

func (fs privateFS) Lock(name string) (io.Closer, error) {
	defer restrict(name)
	return fs.FS.Lock(name)
}
