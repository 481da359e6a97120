package main

import (
	"context"
	"fmt"

	"ringlet/test/rig"
)

// newConnections is cachedRedirects with a connection for each.
func newConnections(ctx context.Context, l *lab) ([]figure, error) {
	node, links, err := l.startSeeded(ctx)
	if err != nil {
		return nil, err
	}
	nginx, err := l.startNginx(ctx, links)
	if err != nil {
		return nil, err
	}
	keptAlive := nginx.load.args
	nginx.load.args = func() []string { return append(keptAlive(), "close") }
	runs, err := l.compareConnections(ctx, "connect", nginx, node, links)
	if err != nil {
		return nil, err
	}
	return []figure{runs.figure("CPU per cached redirect on a new connection", 1.25)}, nil
}

// newTLSConnections is newConnections with a full handshake for each.
func newTLSConnections(ctx context.Context, l *lab) ([]figure, error) {
	node, pemFile, err := l.startTLS()
	if err != nil {
		return nil, err
	}
	links, err := l.seed(ctx, node.Client, l.links)
	if err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	const directives = "listen %s ssl; ssl_protocols TLSv1.3; ssl_certificate %[2]q; ssl_certificate_key %[2]q;"
	nginx, err := l.startNginxWith(ctx, links, fmt.Sprintf(directives, address, pemFile))
	if err != nil {
		return nil, err
	}
	visitors := crowd{}.sending(visitStream(links, 0), 2*len(links))
	nginx.url = "https://" + address
	nginx.load = load{crowd: &visitors}
	runs, err := l.compareConnections(ctx, "connect-tls", nginx, node, links)
	if err != nil {
		return nil, err
	}
	reported := runs.figure("CPU per cached redirect on a new TLS connection", 0.68)
	reported.note = "TLS is 1.3 with X25519 and a P-256 certificate. A Go client in wrk's place never resumes a session."
	return []figure{reported}, nil
}

// compareConnections warms the node's cache, and measures it by turns with nginx under nginx's load.
func (l *lab) compareConnections(ctx context.Context, profile string, nginx subject, node *rig.Node, links []link) (comparison, error) {
	if err := visitAll(ctx, node.Client, links); err != nil {
		return comparison{}, err
	}
	nginx.load.duration = 3 * l.duration // as in cachedRedirects
	runs, err := l.interleave(ctx, nginx, ringletUnder(node, nginx.load))
	if err != nil {
		return runs, err
	}
	return runs, l.profile(ctx, profile, node, nginx.load)
}
