package main

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"ringlet/test/rig"
)

const idleClients = 10_000

func appendVisit(buffer []byte, to link) []byte {
	return append(append(append(buffer, "GET /"...), to.code...), " HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"...)
}

// idlers are connections that have each had one redirect.
type idlers []net.Conn

func openIdle(node *rig.Node, visited link) (all idlers, _ error) {
	for range idleClients {
		conn, err := net.Dial("tcp", strings.TrimPrefix(node.URL, "http://"))
		if err != nil {
			return all, fmt.Errorf("%w; the overload scenario needs `ulimit -Hn` of 20,000", err)
		}
		all = append(all, conn)
		if !redirects(conn, visited) {
			return all, fmt.Errorf("connection %d got no redirect", len(all))
		}
	}
	return all, nil
}

func redirects(conn net.Conn, to link) bool {
	_ = conn.SetDeadline(time.Now().Add(rig.Patience)) // A failure shows in the read.
	_, _ = conn.Write(appendVisit(nil, to))
	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	return err == nil && res.Body.Close() == nil && res.Header.Get("Location") == to.longURL
}

func (all idlers) answering(visited link) (n int) {
	for _, conn := range all {
		if redirects(conn, visited) {
			n++
		}
	}
	return n
}

func (all idlers) close() {
	for _, conn := range all {
		_ = conn.Close()
	}
}
