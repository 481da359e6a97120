//go:build unix

package outbox

import (
	"errors"
	"os"
	"syscall"
)

// tryLock holds a file until it is closed, or the process ends.
func tryLock(file *os.File) error {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return errors.New("another edge is using it; give each edge a folder of its own")
	}
	return err
}
