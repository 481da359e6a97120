package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// offer sends streams to a server for a length of time, waits up to grace for
// the last answers, and returns a trace of each.
//
// It is one loop over sockets that Go's poller does not know, and sleeps in
// ppoll. Go's own timers are good to a millisecond, which would send requests
// in bursts, and a goroutine for each connection would cost as much as the server.
func offer(ctx context.Context, url string, length, grace time.Duration, streams ...stream) ([]trace, error) {
	var g generator
	defer g.close()
	traces := make([]trace, len(streams))
	for i, s := range streams {
		traces[i] = newTrace(s, length)
		if err := g.addLane(url, traces[i]); err != nil {
			return nil, fmt.Errorf("connect to %s: %w", url, err)
		}
	}
	g.began = time.Now()
	for end := length + grace; time.Since(g.began) < end && ctx.Err() == nil; {
		next, more := g.sendDue()
		if !more && len(g.busy) == 0 {
			break
		}
		if err := g.receive(min(next, end)); err != nil {
			return nil, err
		}
	}
	return traces, ctx.Err()
}

type generator struct {
	began   time.Time
	lanes   []*lane
	sockets []int
	// busy has the connections that await an answer, and polled their sockets.
	busy   []*connection
	polled []unix.PollFd
}

// A lane is a stream on its way.
type lane struct {
	trace
	sent int
	// idle is a queue, so that every connection stays in use. A broken one never comes back to it.
	idle chan *connection
}

type connection struct {
	lane            *lane
	socket, request int
	// buffer holds a request, and then as much of its answer as has come.
	buffer []byte
}

func (g *generator) addLane(url string, t trace) error {
	server, err := netip.ParseAddrPort(strings.TrimPrefix(url, "http://"))
	if err != nil || !server.Addr().Is4() {
		return cmp.Or(err, errors.New("not an IPv4 address"))
	}
	l := &lane{trace: t, idle: make(chan *connection, t.connections)}
	g.lanes = append(g.lanes, l)
	for range t.connections {
		socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return err
		}
		g.sockets = append(g.sockets, socket)
		err = cmp.Or(
			unix.Connect(socket, &unix.SockaddrInet4{Addr: server.Addr().As4(), Port: int(server.Port())}),
			unix.SetsockoptInt(socket, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1),
			unix.SetNonblock(socket, true),
		)
		if err != nil {
			return err
		}
		l.idle <- &connection{lane: l, socket: socket, buffer: make([]byte, 0, 4<<10)}
	}
	return nil
}

func (g *generator) close() {
	for _, socket := range g.sockets {
		_ = unix.Close(socket) // Nothing is left to send.
	}
}

// sendDue sends what is due, as far as there are connections. It returns when
// the next request can go, and false if none can before an answer comes.
func (g *generator) sendDue() (next time.Duration, more bool) {
	next = unanswered
	now := time.Since(g.began)
	for _, l := range g.lanes {
		for ; l.sent < len(l.latencies) && len(l.idle) > 0; l.sent++ {
			if due := l.due(l.sent); due > now {
				next = min(next, due)
				more = true
				break
			}
			c := <-l.idle
			c.request = l.sent
			c.buffer = l.request(c.buffer[:0], l.sent)
			// A socket with nothing in flight takes a whole request, unless it is broken.
			if n, _ := unix.Write(c.socket, c.buffer); n == len(c.buffer) {
				c.buffer = c.buffer[:0]
				g.busy, g.polled = append(g.busy, c), append(g.polled, unix.PollFd{Fd: int32(c.socket), Events: unix.POLLIN})
			}
		}
	}
	return next, more
}

// receive takes the answers that have come, or waits for one until the given time.
func (g *generator) receive(until time.Duration) error {
	timeout := unix.NsecToTimespec(int64(max(until-time.Since(g.began), 0)))
	if _, err := unix.Ppoll(g.polled, &timeout, nil); errors.Is(err, unix.EINTR) {
		return nil
	} else if err != nil {
		return fmt.Errorf("ppoll: %w", err)
	}
	waiting := 0
	for i, c := range g.busy {
		if g.polled[i].Revents == 0 || !c.read(g.began) {
			g.busy[waiting] = c
			g.polled[waiting] = g.polled[i]
			waiting++
		}
	}
	g.busy = g.busy[:waiting]
	g.polled = g.polled[:waiting]
	return nil
}

// read reports whether the request is over, for better or worse.
func (c *connection) read(began time.Time) bool {
	n, err := unix.Read(c.socket, c.buffer[len(c.buffer):cap(c.buffer)])
	if n <= 0 {
		return !errors.Is(err, unix.EAGAIN)
	}
	c.buffer = c.buffer[:len(c.buffer)+n]
	status, complete := parseAnswer(c.buffer)
	if !complete {
		return false
	}
	switch status {
	case c.lane.status:
		c.lane.latencies[c.request] = time.Since(began) - c.lane.due(c.request)
	case http.StatusServiceUnavailable, http.StatusTooManyRequests:
		c.lane.latencies[c.request] = refused
	}
	if status != 0 {
		c.lane.idle <- c
	}
	return true
}
