package jvm

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"ringlet/test/rig"
)

// AwaitTurn lets the packages of one `go test` run their servers one after
// the other. It locks that run's work folder until this process ends. Taking
// turns only saves CPU, so it gives up on any failure, and well before the
// default timeout of ten minutes.
func AwaitTurn() { awaitTurn() }

var awaitTurn = sync.OnceFunc(func() {
	work := filepath.Dir(filepath.Dir(os.Args[0]))
	if !strings.HasPrefix(filepath.Base(work), "go-build") {
		return
	}
	// Unlike an os.File, a bare descriptor is not closed by the garbage collector.
	fd, err := syscall.Open(work, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err == nil {
		_ = rig.Poll(4*time.Minute, func() error { return syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB) })
	}
})
