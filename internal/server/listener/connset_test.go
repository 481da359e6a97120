package listener

import (
	"crypto/tls"
	"net"
	"sync/atomic"
	"syscall"
	"testing"

	"ringlet/test/rig"
)

func TestAStopClosesIdleConnections(t *testing.T) {
	t.Parallel()
	bothKinds(t, func(t *testing.T, serverTLS, clientTLS *tls.Config) {
		s := serve(t, port(t), Config{TLS: serverTLS})
		c := dial(t, s, clientTLS)
		c.send(get).expect(200)
		rig.Check(t, s.Shutdown(t.Context()))
		c.expectClosed()
	})
}

func TestAStopWaitsForANewcomersRequest(t *testing.T) {
	t.Parallel()
	s := serve(t, port(t), Config{})
	newcomer := dial(t, s, nil)
	until(t, "it is accepted", func() bool { return s.Stats().Open == 1 })
	stopped := make(chan error)
	go func() { stopped <- s.Shutdown(t.Context()) }()
	until(t, "the server is stopping", s.conns.stopping.Load)
	if _, closes := newcomer.send(get).expect(200); !closes {
		t.Error("the connection was kept")
	}
	rig.Check(t, <-stopped)
}

func TestASilentNewcomerIsClosedButAnIdleClientIsNot(t *testing.T) {
	t.Parallel()
	s := serve(t, port(t), Config{})
	speaks := dial(t, s, nil)
	speaks.send(get[:9])
	until(t, "it is accepted", func() bool { return s.Stats().Open == 1 })
	speaks.send(get[9:]).expect(200)
	dial(t, s, nil).expectClosed()
	speaks.send(get).expect(200)
}

func TestTheLongestIdleConnectionMakesRoom(t *testing.T) {
	t.Parallel()
	s := serve(t, port(t), Config{MaxConnections: 2})
	oldest := dial(t, s, nil)
	oldest.send(get).expect(200)
	until(t, "it is idle", func() bool {
		s.conns.mu.Lock()
		defer s.conns.mu.Unlock()
		return s.conns.divider.Next() != nil
	})
	newer := dial(t, s, nil)
	newer.send(get).expect(200)

	dial(t, s, nil).send(get).expect(200)
	oldest.expectClosed()
	newer.send(get).expect(200)
	if stats := s.Stats(); stats.Evicted != 1 || stats.Open != 2 {
		t.Errorf("got %+v", stats)
	}
}

func TestBusyConnectionsGiveWayToThoseThatWait(t *testing.T) {
	t.Parallel()
	s := serve(t, port(t), Config{MaxConnections: 1})
	busy := dial(t, s, nil)
	busy.send(get).expect(200)
	waits := dial(t, s, nil).send(get)
	until(t, "an answer closes the connection", func() bool {
		_, closes := busy.send(get).expect(200)
		return closes
	})
	waits.expect(200)
}

// failingPort is out of descriptors at first.
type failingPort struct {
	net.Listener
	failures atomic.Int32
}

func (p *failingPort) Accept() (net.Conn, error) {
	if p.failures.Add(1) <= 3 {
		return nil, &net.OpError{Op: "accept", Err: syscall.EMFILE}
	}
	return p.Listener.Accept()
}

func TestServingOutlastsALackOfDescriptors(t *testing.T) {
	t.Parallel()
	dial(t, serve(t, &failingPort{Listener: port(t)}, Config{}), nil).send(get).expect(200)
}
