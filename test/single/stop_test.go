package single

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"ringlet/test/rig"
)

func TestSIGTERMFinishesRequestsInFlight(t *testing.T) {
	t.Parallel()
	node := binaries.Serve(t)
	address := strings.TrimPrefix(node.URL, "http://")
	writers := newCrowd(32)

	const longURL = "https://example.com/in-flight"
	var inFlight rig.Link
	stopped := writers.writeUntil(t, node, func() {
		finish := beginCreate(t, address, longURL)
		rig.Check(t, node.Signal(syscall.SIGTERM))
		rig.Eventually(t, func() error {
			conn, err := net.Dial("tcp", address)
			if err != nil {
				return nil //nolint:nilerr // Refusal is what is awaited.
			}
			conn.Close()
			return errors.New("the node still accepts connections")
		})
		inFlight = finish()
	})
	for _, err := range stopped {
		if rig.Status(err) != 0 {
			t.Errorf("a request was taken and then failed: %v", err)
		}
	}
	code, err := node.Wait()
	rig.Check(t, err)
	if code != 0 {
		t.Errorf("exit code %d, want 0", code)
	}

	rig.Check(t, node.Start())
	rig.Check(t, node.Redirects(inFlight.Code, longURL))
	writers.audit(t, node)
}

// beginCreate sends the head of a create, and returns once 100 Continue shows
// that the server has taken it up. The result sends the body and reads the link.
func beginCreate(t *testing.T, address, longURL string) (finish func() rig.Link) {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	rig.Check(t, err)
	t.Cleanup(func() { conn.Close() })
	rig.Check(t, conn.SetDeadline(time.Now().Add(rig.Patience)))

	answers := bufio.NewReader(conn)
	exchange := func(text string, want int) []byte {
		_, err := io.WriteString(conn, text)
		rig.Check(t, err)
		res, err := http.ReadResponse(answers, nil)
		rig.Check(t, err)
		defer res.Body.Close()
		answer, err := io.ReadAll(res.Body)
		rig.Check(t, err)
		if res.StatusCode != want {
			t.Fatalf("status %d, want %d: %s", res.StatusCode, want, answer)
		}
		return answer
	}

	body := fmt.Sprintf(`{"longUrl":%q}`, longURL)
	exchange(fmt.Sprintf("POST /api/v1/links HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n",
		address, rig.AdminKey, len(body)), http.StatusContinue)
	return func() (made rig.Link) {
		rig.Check(t, json.Unmarshal(exchange(body, http.StatusCreated), &made))
		return made
	}
}
