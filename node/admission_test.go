package node_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

// beginUpload announces a batch of 8 MB, and returns the status that asks for it or refuses it. It never sends it.
func (s *server) beginUpload(k key) <-chan string {
	s.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.node.URL(), "http://"))
	equal(s.t, "the error of connecting", err, nil)
	s.t.Cleanup(func() { conn.Close() })
	equal(s.t, "the error of a deadline", conn.SetDeadline(time.Now().Add(patience)), nil)
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: short.test\r\nAuthorization: Bearer %s\r\n", batchPath, k.Key)
	fmt.Fprint(conn, "Content-Type: application/json\r\nContent-Length: 8000000\r\nExpect: 100-continue\r\n\r\n")
	status := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(conn).ReadString('\n')
		status <- strings.TrimSpace(line)
	}()
	return status
}

func TestStalledUploadsHoldUpOnlyTheirOwnWorkspace(t *testing.T) {
	t.Parallel()
	const waiting = `ringlet_waiting{queue="calls"}`
	s := start(t)
	slow := s.newKey(object{"workspace": "slow", "scopes": scopes("write")})
	other := s.newKey(object{"workspace": "other", "scopes": scopes("write")})
	for range 2 {
		equal(t, "the answer to an upload", <-s.beginUpload(slow), "HTTP/1.1 100 Continue")
	}
	for range 3 {
		s.beginUpload(slow)
	}
	for _, name := range []string{"b", "c", "d", "e"} {
		also := s.newKey(object{"workspace": name, "scopes": scopes("write")})
		equal(t, "the answer to another's upload", <-s.beginUpload(also), "HTTP/1.1 100 Continue")
	}
	eventually(t, "the other uploads wait", func() bool { return s.metric(waiting) == 3 })

	chunked := io.MultiReader(strings.NewReader(`{"links":[{"longUrl":"` + page + `","alias":"made"}]}` + strings.Repeat(" ", 30_000)))
	s.call(http.MethodPost, batchPath, chunked, other.as()...).is(200)
	s.visit("made").leadsTo(page)
	s.post(object{"longUrl": otherPage}, slow.as()...).is(201)
	s.call(http.MethodDelete, keysPath+"/"+slow.ID, nil).is(204)
	equal(t, "the uploads that still wait", s.metric(waiting), 3)
}
