package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/test/rig"
)

const (
	// clientPatience is how long after a request was due its client gives up and closes the connection.
	clientPatience = 3 * time.Second
	// lateAfter is how long after it was due a request may begin, and still count as offered.
	lateAfter = 250 * time.Millisecond
)

// A crowd is clients that open connections as they need them, with no cap, and give up when they have waited too long.
// It has a goroutine for each request, so it is timed only to a millisecond; offer is more precise.
// Its fields are exported to be sent to another process.
type crowd struct {
	Server netip.AddrPort
	TLS    bool
	// KeepAlive uses an idle connection if there is one. Without it each request has its own.
	KeepAlive bool
	// Status is that of a right answer.
	Status   int
	Requests [][]byte

	// An open loop sends each request once, when it is due.
	Due []time.Duration
	// A closed loop has InFlight clients, which go round the requests for Length.
	InFlight int
	Length   time.Duration
}

// An outcome is what became of a crowd's requests.
type outcome struct {
	// Latencies are an open loop's, as in a trace. Late counts the requests that it began late.
	Latencies []time.Duration
	Late      int
	// Right counts a closed loop's right answers within its length, and Failed its failures.
	Right, Failed int
}

// at returns the crowd aimed at a server's URL, which must hold an IP address.
func (c crowd) at(url string) crowd {
	scheme, address, _ := strings.Cut(url, "://")
	c.Server = netip.MustParseAddrPort(address)
	c.TLS = scheme == "https"
	return c
}

// sending returns the crowd with the first n requests of a stream.
func (c crowd) sending(s stream, n int) crowd {
	c.Status = s.status
	c.Requests = make([][]byte, n)
	for i := range c.Requests {
		c.Requests[i] = s.request(nil, i)
		if !c.KeepAlive {
			c.Requests[i] = bytes.Replace(c.Requests[i], []byte("\r\n"), []byte("\r\nConnection: close\r\n"), 1)
		}
	}
	return c
}

// following returns the crowd as an open loop that sends a stream for a length of time.
func (c crowd) following(s stream, length time.Duration) crowd {
	c = c.sending(s, s.dueBefore(length))
	c.Due = make([]time.Duration, len(c.Requests))
	for i := range c.Due {
		c.Due[i] = s.due(i)
	}
	return c
}

// run makes the load from the given time on. An error is a failure of the clients, not of the server.
func (c crowd) run(ctx context.Context, start time.Time) (outcome, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	p := &pool{crowd: c, fail: fail}
	defer p.close()
	time.Sleep(time.Until(start))
	loop := p.openLoop
	if c.InFlight > 0 {
		loop = p.closedLoop
	}
	got := loop(ctx, start)
	return got, context.Cause(ctx)
}

// A pool is a crowd on its way, with its idle connections.
type pool struct {
	crowd
	// fail ends the run.
	fail   func(error)
	dialed atomic.Uint32
	mu     sync.Mutex
	idle   []*socket
}

func (p *pool) openLoop(ctx context.Context, start time.Time) outcome {
	latencies := make([]time.Duration, len(p.Due))
	var late atomic.Int64
	var clients sync.WaitGroup
	for i := 0; i < len(p.Due) && ctx.Err() == nil; i++ {
		due := start.Add(p.Due[i])
		time.Sleep(time.Until(due))
		clients.Go(func() {
			if time.Since(due) > lateAfter {
				late.Add(1)
			}
			latencies[i] = p.call(p.Requests[i], due)
		})
	}
	clients.Wait()
	return outcome{Latencies: latencies, Late: int(late.Load())}
}

func (p *pool) closedLoop(ctx context.Context, start time.Time) outcome {
	var sent, right, failed atomic.Int64
	_ = rig.Each(p.InFlight, p.InFlight, func(int) error { // No client returns an error.
		for time.Since(start) < p.Length && ctx.Err() == nil {
			request := p.Requests[int(sent.Add(1)-1)%len(p.Requests)]
			if p.call(request, time.Now()) >= abandoned {
				failed.Add(1)
			} else if time.Since(start) < p.Length {
				right.Add(1)
			}
		}
		return nil
	})
	return outcome{Right: int(right.Load()), Failed: int(failed.Load())}
}

// call makes one request, and returns its latency or what stands for its failure.
func (p *pool) call(request []byte, due time.Time) time.Duration {
	s, err := p.take()
	if err != nil {
		p.fail(err)
		return unanswered
	}
	status, reusable, err := s.exchange(request, due.Add(clientPatience))
	latency := time.Since(due)
	if errors.Is(err, errResumed) {
		p.fail(err)
	}
	if reusable && p.KeepAlive {
		p.put(s)
	} else {
		s.close()
	}
	switch {
	case latency >= clientPatience:
		return abandoned
	case status == p.Status:
		return latency
	case status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests:
		return refused
	}
	return unanswered
}

// take returns the most recently used connection that the server has not closed, or else a new one.
func (p *pool) take() (*socket, error) {
	for s := p.pop(); s != nil; s = p.pop() {
		if s.open() {
			return s, nil
		}
		s.close()
	}
	// Many source addresses keep the ports of each from running out.
	n := p.dialed.Add(1)
	s, err := dial([4]byte{127, 100, byte(n >> 7 % 8), byte(1 + n%128)}, p.Server)
	if err == nil && p.TLS {
		s.stream = tls.Client(s, firstVisitTLS())
	}
	return s, err
}

func (p *pool) pop() *socket {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	last := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return last
}

func (p *pool) put(s *socket) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, s)
}

func (p *pool) close() {
	for _, s := range p.idle {
		s.close()
	}
}
