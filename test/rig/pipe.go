package rig

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Pipe forwards TCP connections, and can fail as a network does.
type Pipe struct {
	// Address is where it listens.
	Address string
	// Dropping swallows what is sent, as a firewall does.
	Dropping          atomic.Bool
	Requests, Answers Gate
	// Accepted counts the connections so far.
	Accepted atomic.Int64

	target atomic.Pointer[string]
	// callees has the open connections to the target.
	callees sync.Map
}

// NewPipe forwards from one address, whose port may be 0, to another until the test ends.
func NewPipe(t testing.TB, from, to string) *Pipe {
	t.Helper()
	port, err := net.Listen("tcp", from)
	Check(t, err)
	p := &Pipe{Address: port.Addr().String()}
	p.target.Store(&to)
	var accepting, forwarding sync.WaitGroup
	accepting.Go(func() {
		for {
			caller, err := port.Accept()
			if err != nil {
				return
			}
			p.Accepted.Add(1)
			p.connect(caller, &forwarding)
		}
	})
	t.Cleanup(func() {
		_ = port.Close()
		accepting.Wait()
		p.Cut()
		forwarding.Wait()
	})
	return p
}

func (p *Pipe) connect(caller net.Conn, forwarding *sync.WaitGroup) {
	target := p.target.Load()
	callee, err := net.Dial("tcp", *target)
	if err != nil {
		_ = caller.Close()
		return
	}
	p.callees.Store(callee, true)
	if p.target.Load() != target {
		_ = callee.Close()
	}
	forwarding.Go(func() { p.forward(callee, caller, &p.Requests) })
	forwarding.Go(func() {
		defer p.callees.Delete(callee)
		p.forward(caller, callee, &p.Answers)
	})
}

// Divert ends the open connections, and sends new ones elsewhere.
func (p *Pipe) Divert(to string) {
	p.target.Store(&to)
	for callee := range p.callees.Range {
		_ = callee.(net.Conn).Close()
	}
}

// Cut ends the open connections, and each new one at once. [Pipe.Divert] mends it.
func (p *Pipe) Cut() { p.Divert("") }

func (p *Pipe) forward(to, from net.Conn, through *Gate) {
	defer to.Close()
	for chunk := make([]byte, 32<<10); ; {
		size, err := from.Read(chunk)
		if err != nil {
			return
		}
		through.pass(chunk[:size])
		if p.Dropping.Load() {
			continue
		}
		if _, err := to.Write(chunk[:size]); err != nil {
			return
		}
	}
}

// Gate is one direction of a pipe.
type Gate struct {
	next    atomic.Pointer[hold]
	watcher atomic.Pointer[func([]byte)]
}

type hold struct {
	containing       []byte
	caught, released chan struct{}
}

// Watch has a function called with each piece that passes, by several goroutines at once.
func (g *Gate) Watch(see func(piece []byte)) { g.watcher.Store(&see) }

// HoldNext holds back the next message that has a text and does not open a TLS handshake. Those on other connections pass.
func (g *Gate) HoldNext(containing string) (caught <-chan struct{}, release func()) {
	h := &hold{[]byte(containing), make(chan struct{}), make(chan struct{})}
	g.next.Store(h)
	return h.caught, sync.OnceFunc(func() {
		g.next.Store(nil)
		close(h.released)
	})
}

func (g *Gate) pass(chunk []byte) {
	if see := g.watcher.Load(); see != nil {
		(*see)(chunk)
	}
	const tlsHandshake = 0x16
	h := g.next.Load()
	if h != nil && chunk[0] != tlsHandshake && bytes.Contains(chunk, h.containing) && g.next.CompareAndSwap(h, nil) {
		close(h.caught)
		<-h.released
	}
}
