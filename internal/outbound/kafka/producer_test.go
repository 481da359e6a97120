package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"ringlet/internal/service/clicks"
)

var _ clicks.Stream = (*Producer)(nil)

// silentProducer returns a Producer whose broker never answers. Real ones are in test/kafka.
func silentProducer(t testing.TB) *Producer {
	t.Helper()
	broker, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { broker.Close() })
	p, err := New(Config{Brokers: []string{broker.Addr().String()}, Topic: "clicks"}, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func ended() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func TestEveryEventIsAccountedFor(t *testing.T) {
	p := silentProducer(t)
	const events, size = 5000, 10_000
	event := clicks.Event{Ref: strings.Repeat("r", size)}
	for range events {
		p.Send(&event)
	}
	stats := p.Stats()
	if held := stats.Buffered * size; held > bufferBytes || held < bufferBytes*9/10 || uint64(stats.Buffered)+stats.Dropped != events {
		t.Errorf("with a full buffer: %+v", stats)
	}
	if err := p.Close(ended()); err == nil || !strings.Contains(err.Error(), fmt.Sprint(stats.Buffered)) {
		t.Errorf("Close: %v", err)
	}
	p.Send(&event)
	if got := p.Stats(); got != (Stats{Dropped: events + 1}) {
		t.Errorf("after Close: %+v", got)
	}
}

func TestCloseWithNothingBufferedNeedsNoBroker(t *testing.T) {
	if err := silentProducer(t).Close(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestEventFormat(t *testing.T) {
	p := silentProducer(t)
	event := clicks.Event{ID: "1", Time: time.Date(2026, 3, 21, 2, 0, 0, 0, time.UTC), Code: "go", Ref: "a&b\nc"}
	p.Send(&event)
	event.Code = "changed"
	events, _ := p.buffer.take()
	_ = p.Close(ended()) // The event was not delivered.
	const want = `{"id":"1","time":"2026-03-21T02:00:00Z","workspace":"","domain":"","code":"go","ref":"a&b\nc","tags":[],` +
		`"country":"","device":"","browser":"","referrer":"","region":"","bot":false,"system":"","destination":""}`
	if len(events) != 1 || string(events[0]) != want {
		t.Errorf("got %s", events)
	}
}

func TestRoomComesBackOnlyWithAcknowledgements(t *testing.T) {
	var b buffer
	line := []byte(strings.Repeat("x", chunkBytes-1) + "\n")
	for range bufferBytes / chunkBytes {
		b.add(line)
	}
	events, more := b.take()
	b.add(line)
	if len(events) != roundChunks || !more || b.snapshot().Dropped != 1 {
		t.Fatalf("took %d, more %v: %+v", len(events), more, b.snapshot())
	}
	b.acknowledge(events[0])
	b.add(line)
	if b.snapshot() != (Stats{Sent: 1, Dropped: 1, Buffered: bufferBytes / chunkBytes}) {
		t.Errorf("got %+v", b.snapshot())
	}
}

func TestEachTroubleIsLoggedOnceAMinute(t *testing.T) {
	var log strings.Builder
	l := statusLog{logger: slog.New(slog.NewTextHandler(&log, nil))}
	now := time.Now()
	for second := range 90 { // A broker that flaps.
		at := now.Add(time.Duration(second) * time.Second)
		l.failed(at, kerr.SaslAuthenticationFailed, Stats{})
		l.failed(at, errors.New(fmt.Sprint("oddity ", second)), Stats{})
		l.delivered(at, Stats{Dropped: uint64(second)})
	}
	for _, text := range []string{"the login was refused", "oddity", "reaching Kafka again", "was full"} {
		if n := strings.Count(log.String(), text); n != 2 {
			t.Errorf("%q is logged %d times, want 2", text, n)
		}
	}
}

func BenchmarkSend(b *testing.B) {
	p := silentProducer(b)
	event := clicks.Event{
		ID: "k3J9sQ1xT0-123456", Time: time.Now(), Workspace: "default", Domain: "short.test", Code: "3fK9a0Zq1", Ref: "message-1234",
		Tags: []string{"spring"}, Country: "DE", Device: "mobile", Browser: "Safari", Referrer: "direct", Region: "eu",
	}
	for b.Loop() {
		p.Send(&event)
	}
	_ = p.Close(ended()) // Nothing was delivered.
}
