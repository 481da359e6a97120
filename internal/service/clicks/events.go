package clicks

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
)

// maxEventBytes is more than any link makes of an event, and less than Kafka takes even if each byte is escaped.
const maxEventBytes = 40 << 10

// PackEvents packs events for another server, given one line of JSON for each. They are framed as entries are.
func PackEvents(lines []byte) []byte { return deflate(append([]byte{packedFormat}, lines...)) }

// UnpackEvents reverses [PackEvents]. It also returns their size as JSON.
func UnpackEvents(packed []byte) (events []Event, size int, err error) {
	lines, err := unframe(packed)
	if err != nil {
		return nil, 0, err
	}
	for line := range bytes.Lines(lines) {
		var event Event
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, 0, fmt.Errorf("an event is malformed: %w", err)
		}
		if event.ID == "" || event.Time.IsZero() || len(line) > maxEventBytes {
			return nil, 0, fmt.Errorf("an event lacks its id or time, or is above %d KiB", maxEventBytes>>10)
		}
		events = append(events, event)
	}
	return events, len(lines), nil
}

// Forward gives the stream some events that were counted elsewhere. It needs a stream, and [Counter.Run] to be running.
func (c *Counter) Forward(ctx context.Context, events []Event) error {
	select {
	case c.forwarded <- events:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("stream click events: %w", ctx.Err())
	}
}
