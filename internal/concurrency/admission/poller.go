package admission

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// poller waits as a request does: in the kernel's list of ready sockets, and then
// for the scheduler. A timer or runtime.Gosched would skip the first, but a pipe does not.
type poller struct {
	from, to *os.File
	raw      syscall.RawConn
	signal   [1]byte
}

func newPoller() (*poller, error) {
	from, to, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("cannot watch the network: %w", err)
	}
	raw, _ := from.SyscallConn() // fails only for a nil file
	return &poller{from: from, to: to, raw: raw}, nil
}

// await sends itself a byte, and returns when Go's network poller has come round to that.
// If the pipe fails it returns at once, which costs visitors their precedence and nothing else.
func (p *poller) await() {
	sent := false
	// A plain read would find the byte without waiting.
	_ = p.raw.Read(func(uintptr) (done bool) {
		if sent {
			return true
		}
		_, err := p.to.Write(p.signal[:])
		sent = err == nil
		return !sent
	})
	if sent {
		_, _ = p.from.Read(p.signal[:])
	}
}

func (p *poller) close() error { return errors.Join(p.from.Close(), p.to.Close()) }
