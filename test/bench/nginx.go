package main

import (
	"context"
	"fmt"
	"net"
	"strings"

	"ringlet/test/rig"
)

// nginxConfig runs the one worker as the only process, so that its CPU time
// is all there is to count. Like Ringlet, it never closes a busy connection.
const nginxConfig = `
daemon off;
master_process off;
pid nginx.pid;
error_log stderr error;
events { worker_connections 1024; }
http {
	access_log off;
	keepalive_requests 1000000000;
	client_body_temp_path nginx-temp;
	fastcgi_temp_path nginx-temp;
	proxy_temp_path nginx-temp;
	scgi_temp_path nginx-temp;
	uwsgi_temp_path nginx-temp;
	map_hash_max_size %d;
	map_hash_bucket_size 256;
	map $uri $destination {
%s	}
	server {
		listen %s;
		%s
		if ($destination = "") { return 404; }
		return 302 $destination;
	}
}
`

// startNginx serves the links from a static map on the server's core, and
// returns the baseline: that server under Zipf reads.
func (l *lab) startNginx(ctx context.Context, links []link) (subject, error) {
	return l.startNginxWith(ctx, links, "")
}

// startNginxWith is startNginx with more directives for its server.
func (l *lab) startNginxWith(ctx context.Context, links []link, directives string) (subject, error) {
	var entries strings.Builder
	for _, each := range links {
		fmt.Fprintf(&entries, "\t\t/%s %q;\n", each.code, each.longURL)
	}
	address, err := freeAddress()
	if err != nil {
		return subject{}, err
	}
	config, err := l.writeFile(fmt.Sprintf(nginxConfig, max(2048, 4*len(links)), &entries, address, directives))
	if err != nil {
		return subject{}, err
	}
	server, err := rig.Launch(pinned(l.serverCPU, l.nginxPath, "-p", l.dir, "-c", config))
	if err != nil {
		return subject{}, err
	}
	l.servers = append(l.servers, server)

	client := rig.NewClient(address, "")
	err = rig.Poll(rig.Patience, func() error {
		if server.Exited() {
			return nil
		}
		return client.Redirects(links[0].code, links[0].longURL)
	})
	if err == nil {
		err = visitAll(ctx, client, links)
	}
	if err != nil {
		return subject{}, fmt.Errorf("nginx: %w\n%s", err, server.Stderr())
	}
	reads, err := l.zipfReads(links)
	return subject{name: "nginx", server: server, url: client.URL, load: reads}, err
}

// freeAddress finds a port for a server that cannot pick one itself.
func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
