package kafka_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"ringlet/test/kafka"
	"ringlet/test/rig"
)

const (
	sentMetric     = "ringlet_kafka_sent_total"
	droppedMetric  = "ringlet_kafka_dropped_total"
	bufferedMetric = "ringlet_kafka_buffered"

	destination = "https://example.com/"
)

// event is declared here, not imported, so that a change to the format breaks the tests.
type event struct {
	ID          string    `json:"id"`
	Time        time.Time `json:"time"`
	Workspace   string    `json:"workspace"`
	Domain      string    `json:"domain"`
	Code        string    `json:"code"`
	Ref         string    `json:"ref"`
	Tags        []string  `json:"tags"`
	Country     string    `json:"country"`
	Device      string    `json:"device"`
	Browser     string    `json:"browser"`
	Referrer    string    `json:"referrer"`
	Region      string    `json:"region"`
	Bot         bool      `json:"bot"`
	System      string    `json:"system"`
	Destination string    `json:"destination"`
}

// stream is a Ringlet process that writes to a topic of its own, and a link on it.
type stream struct {
	*rig.Node
	t      *testing.T
	broker *kafka.Broker
	topic  string
	link   rig.Link
}

// newStream makes the topic, and starts a node for it.
func newStream(t *testing.T, flags ...string) *stream {
	t.Helper()
	topic := rand.Text()
	rig.Check(t, sharedBroker(t).CreateTopic(topic))
	return streamTo(t, topic, flags...)
}

// streamTo starts a node that uses the broker's plain port, unless the flags name another.
func streamTo(t *testing.T, topic string, flags ...string) *stream {
	t.Helper()
	s := &stream{t: t, broker: sharedBroker(t), topic: topic}
	s.Node = binaries.Node(t, rig.Ringlet, flags...)
	s.Env = []string{"RINGLET_CLICKS_KAFKA=" + s.broker.Plain, "RINGLET_CLICKS_KAFKA_TOPIC=" + topic}
	rig.Check(t, s.Start())
	s.useLink(rig.Fields{})
	return s
}

func (s *stream) useLink(fields rig.Fields) {
	s.t.Helper()
	fields["longUrl"] = destination
	s.link = s.MustCreate(s.t, fields)
}

func (s *stream) click(times int) {
	s.t.Helper()
	rig.Check(s.t, rig.Each(times, 8, func(int) error { return s.Redirects(s.link.Code, destination) }))
}

// counts are the node's metrics.
type counts struct{ sent, dropped, buffered int }

func (s *stream) counts() (c counts) {
	s.t.Helper()
	for name, into := range map[string]*int{sentMetric: &c.sent, droppedMetric: &c.dropped, bufferedMetric: &c.buffered} {
		*into = s.Count(s.t, name)
	}
	return c
}

func (s *stream) await(want counts) {
	s.t.Helper()
	rig.Eventually(s.t, func() error {
		if got := s.counts(); got != want {
			return fmt.Errorf("the metrics say %+v, want %+v", got, want)
		}
		return nil
	})
}

func (s *stream) awaitLog(text string) {
	s.t.Helper()
	rig.Eventually(s.t, func() error {
		if !strings.Contains(s.Stderr(), text) {
			return fmt.Errorf("the log lacks %q", text)
		}
		return nil
	})
}

// holds checks how many different events the topic has, and returns them. An
// event that came again must be the same in every byte.
func (s *stream) holds(want int) (events []event) {
	s.t.Helper()
	values, err := s.broker.Read(s.topic)
	rig.Check(s.t, err)
	seen := map[string][]byte{}
	for _, value := range values {
		var e event
		decoder := json.NewDecoder(bytes.NewReader(value))
		decoder.DisallowUnknownFields()
		rig.Check(s.t, decoder.Decode(&e))
		if earlier, again := seen[e.ID]; !again {
			seen[e.ID] = value
			events = append(events, e)
		} else if !bytes.Equal(earlier, value) {
			s.t.Fatalf("two events have one ID:\n%s\n%s", earlier, value)
		}
	}
	if len(events) != want {
		s.t.Fatalf("the topic has %d events in %d records, want %d", len(events), len(values), want)
	}
	if len(values) > want {
		s.t.Logf("%d of %d events came again", len(values)-want, want)
	}
	return events
}
