package pebble

import (
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/miekg/dns"

	"ringlet/test/rig"
)

// names is the authority's only name server. Every name is 127.0.0.1, unless it is hidden.
type names struct {
	address string
	hidden  sync.Map
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	port, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	t.Cleanup(func() { _ = port.Close() })
	return port
}

func serveNames(t testing.TB) *names {
	port := listen(t)
	n := &names{address: port.Addr().String()}
	go func() { _ = dns.ActivateAndServe(port, nil, dns.HandlerFunc(n.answer)) }() // it ends with its port
	return n
}

// Hide takes a name out of DNS, or puts it back.
func (n *names) Hide(name string, hidden bool) { n.hidden.Store(dns.Fqdn(name), hidden) }

func (n *names) answer(w dns.ResponseWriter, query *dns.Msg) {
	reply := new(dns.Msg).SetReply(query)
	question := query.Question[0]
	if hidden, _ := n.hidden.Load(question.Name); hidden != true && question.Qtype == dns.TypeA {
		header := dns.RR_Header{Name: question.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}
		reply.Answer = []dns.RR{&dns.A{Hdr: header, A: net.IPv4(127, 0, 0, 1)}}
	}
	_ = w.WriteMsg(reply) // the check fails without it
}

// relay is a load balancer that passes each connection to the next of its targets.
type relay struct {
	net.Listener

	mu      sync.Mutex
	targets []string
	turn    int
}

func newRelay(t testing.TB) *relay {
	r := &relay{Listener: listen(t)}
	go func() {
		for {
			client, err := r.Accept()
			if err != nil {
				return
			}
			go r.pass(client)
		}
	}()
	return r
}

func (r *relay) port() int { return r.Addr().(*net.TCPAddr).Port }

func (r *relay) route(urls []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.targets = urls
}

func (r *relay) next() (address string, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.targets) == 0 {
		return "", false
	}
	r.turn++
	_, address, ok = strings.Cut(r.targets[r.turn%len(r.targets)], "://")
	return address, ok
}

func (r *relay) pass(client net.Conn) {
	defer client.Close()
	address, ok := r.next()
	if !ok {
		return
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}
