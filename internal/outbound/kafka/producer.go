// Package kafka streams clicks to a Kafka topic as JSON, at least once.
//
// Events wait in this package's own buffer until Kafka has acknowledged them.
// franz-go gives a record up on errors that an operator can mend, such as a
// wrong password or a missing topic, so its buffer is not enough.
package kafka

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"ringlet/internal/concurrency/retry"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/service/clicks"
)

const (
	// linger is how long events gather between two rounds.
	linger = 50 * time.Millisecond
	// retryPause follows a failed round.
	retryPause = time.Second
)

// Producer is a [clicks.Stream].
type Producer struct {
	config Config
	buffer buffer
	log    statusLog

	// line and encoder belong to the goroutine that calls Send.
	line    bytes.Buffer
	encoder *json.Encoder

	stop context.CancelFunc
	done chan struct{}
}

// New returns a Producer that connects in the background. It must be closed.
func New(cfg Config, logger *slog.Logger) (*Producer, error) {
	if len(cfg.Brokers) == 0 {
		return nil, errors.New("--clicks-kafka is empty: name one or more brokers")
	}
	if err := cfg.Check(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &Producer{config: cfg, log: statusLog{logger: logger.With("topic", cfg.Topic)}, stop: stop, done: make(chan struct{})}
	p.encoder = json.NewEncoder(&p.line)
	p.encoder.SetEscapeHTML(false)
	go p.run(ctx)
	return p, nil
}

// Send buffers a copy of e, or counts it as dropped. It never waits for Kafka.
// Only one goroutine may call it.
func (p *Producer) Send(e *clicks.Event) {
	if e.Tags == nil {
		listed := *e
		listed.Tags = []string{} // Not null.
		e = &listed
	}
	p.line.Reset()
	if err := p.encoder.Encode(e); err != nil {
		p.buffer.drop()
		return
	}
	p.buffer.add(p.line.Bytes())
}

// Behind reports whether half of the buffer is in use. Events that can wait elsewhere should then leave the rest to those that cannot.
func (p *Producer) Behind() bool { return p.buffer.size() > bufferBytes/2 }

// Stats returns the counts so far.
func (p *Producer) Stats() Stats { return p.buffer.snapshot() }

// Close delivers what is buffered until ctx ends. The rest is counted as
// dropped, which is an error.
func (p *Producer) Close(ctx context.Context) error {
	for p.Stats().Buffered > 0 && ctx.Err() == nil {
		wait.For(ctx, linger/5)
	}
	p.stop()
	<-p.done
	if left := p.buffer.close(); left > 0 {
		return fmt.Errorf("%d click events had not reached Kafka at the stop, and are dropped", left)
	}
	return nil
}

// run starts over with a new client after every failure. That also finds
// brokers at new addresses, a topic that was made again, and renewed certificates.
func (p *Producer) run(ctx context.Context) {
	defer close(p.done)
	var unsent [][]byte
	_ = retry.Policy{First: retryPause}.Do(ctx, func() error { // It ends only with ctx.
		conn, err := connect(ctx, p.config)
		if err == nil {
			unsent, err = p.stream(ctx, conn, unsent)
			conn.close()
		}
		if ctx.Err() == nil {
			p.log.failed(time.Now(), err, p.Stats())
		}
		return err
	})
}

// stream delivers events and then the buffer, until a round fails. It returns
// what is left of that round.
func (p *Producer) stream(ctx context.Context, conn *connection, events [][]byte) ([][]byte, error) {
	more := true
	for {
		if len(events) > 0 {
			if unsent, err := conn.deliver(ctx, events, p.buffer.acknowledge); err != nil {
				return unsent, err
			}
			p.log.delivered(time.Now(), p.Stats())
		}
		if !more && !wait.For(ctx, linger) {
			return nil, ctx.Err()
		}
		events, more = p.buffer.take()
	}
}
