package origins

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"ringlet/internal/service/edges/protocol"
	"ringlet/test/rig"
)

var silent = slog.New(slog.DiscardHandler)

func TestOnlyLoopbackMayDoWithoutHTTPS(t *testing.T) {
	for text, cause := range map[string]string{
		"https://us.short.example": "", "HTTPS://US.short.example:8443/": "", "http://127.0.0.1:8080": "", "http://[::1]:1": "",
		"http://localhost:8080": "", "http://10.0.0.1": "needs https://", "http://127.0.0.1.example": "needs https://",
		"http://short.localhost": "needs https://", "us.short.example": "must be https://", "https://short.example/api": "no path",
		"https://short.example?a": "no path", "ftp://short.example": "must be https://", "https://": "must be https://",
		"https://me:secret@short.example": "has a user",
	} {
		_, err := New(Config{URLs: []string{text}, Logger: silent})
		if got := fmt.Sprint(err); (err == nil) != (cause == "") || !strings.Contains(got, cause) || strings.Contains(got, "secret") {
			t.Errorf("%s: got %v, want %q", text, err, cause)
		}
	}
}

func TestRanking(t *testing.T) {
	const ms = time.Millisecond
	set, err := New(Config{URLs: []string{"https://a", "https://b"}, Logger: silent})
	rig.Check(t, err)
	a, b := set.all[0], set.all[1]
	first := func(step string, want *Origin) {
		t.Helper()
		if got := set.Answering()[0]; got != want {
			t.Fatalf("%s: %s comes first", step, got.URL)
		}
	}
	a.answered(protocol.Status{}, 100*ms)
	b.answered(protocol.Status{}, 90*ms)
	first("about as far", a)
	b.answered(protocol.Status{}, 30*ms)
	first("much nearer", b)
	b.answered(protocol.Status{}, 500*ms)
	first("one slow answer", b)
	b.answered(protocol.Status{Problem: "this region is drained"}, 30*ms)
	first("drained", a)
	rig.Check(t, set.Health())
	a.failed(errSlow)
	first("one failure", b)
	a.failed(errSlow)
	if len(set.Answering()) != 1 || set.Health() == nil {
		t.Fatalf("with one origin lost and one drained, %d answer, and the health is %v", len(set.Answering()), set.Health())
	}

	b.failed(&StatusError{Status: http.StatusUnauthorized})
	if set.Refusal() != nil {
		t.Fatal("a proxy's 401 counts as a refusal of the key")
	}
}

// standIn answers with its name as the region.
type standIn struct {
	name   string
	delay  time.Duration
	frozen atomic.Bool
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = json.UnmarshalRead(r.Body, &struct{}{})
	if s.frozen.Load() {
		<-r.Context().Done()
	}
	time.Sleep(s.delay)
	_ = json.MarshalWrite(w, protocol.Status{Region: s.name})
}

func TestACallGoesToTheNearestThatAnswers(t *testing.T) {
	t.Parallel()
	far, near := &standIn{name: "far", delay: 300 * time.Millisecond}, &standIn{name: "near"}
	cfg := Config{Logger: silent}
	for _, origin := range []*standIn{far, near} {
		server := httptest.NewServer(origin)
		t.Cleanup(server.Close)
		cfg.URLs = append(cfg.URLs, server.URL)
	}
	set, err := New(cfg)
	rig.Check(t, err)
	if err := set.Call(t.Context(), protocol.PathStatus, nil, nil, 0); !errors.Is(err, ErrNone) {
		t.Fatalf("before any check: %v", err)
	}
	var running sync.WaitGroup
	running.Go(func() { set.Run(t.Context()) })
	t.Cleanup(running.Wait)
	answeredBy := func(want string, patience time.Duration) error {
		ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
		defer cancel()
		var status protocol.Status
		if err := set.Call(ctx, protocol.PathStatus, struct{}{}, &status, patience); err != nil || status.Region != want {
			return fmt.Errorf("%q answered (%w), want %q", status.Region, err, want)
		}
		return nil
	}
	rig.Eventually(t, func() error {
		if len(set.Answering()) < 2 {
			return errors.New("not both answer")
		}
		return answeredBy("near", 0)
	})
	near.frozen.Store(true)
	rig.Check(t, answeredBy("far", 50*time.Millisecond))
	near.frozen.Store(false)
	far.frozen.Store(true)
	rig.Check(t, answeredBy("near", time.Nanosecond))
}

func TestALossIsTold(t *testing.T) {
	set, err := New(Config{URLs: []string{"https://a"}, Logger: silent})
	rig.Check(t, err)
	origin := set.all[0]
	for _, failures := range []int{lostAfter, lostAfter - 1, lostAfter} {
		origin.answered(protocol.Status{}, time.Millisecond)
		stop := origin.AfterLoss(func() {})
		for range failures {
			origin.failed(errSlow)
		}
		if told := !stop(); told != (failures == lostAfter) {
			t.Errorf("after %d failures, told is %v", failures, told)
		}
	}
}
