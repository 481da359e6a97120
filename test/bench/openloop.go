package main

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"time"
)

// A stream is requests that fall due at a fixed rate, however slow the answers.
// One that finds every connection busy waits for its turn, and the wait counts.
type stream struct {
	perSecond, connections int
	// status is that of a right answer.
	status int
	// request appends the i-th request to a buffer.
	request func(buffer []byte, i int) []byte
}

// due returns when the i-th request should be sent, from the start of the load.
func (s stream) due(i int) time.Duration {
	return time.Duration(i) * time.Second / time.Duration(s.perSecond)
}

// dueBefore returns how many requests fall due before a time.
func (s stream) dueBefore(t time.Duration) int {
	return int((t*time.Duration(s.perSecond) + time.Second - 1) / time.Second)
}

// These stand for the latency of a request that failed.
const (
	unanswered = time.Duration(math.MaxInt64 - iota) // with a wrong answer or none
	refused                                          // with 503 or 429
	abandoned                                        // by a client that had waited long enough
)

// A trace is what became of a stream's requests.
type trace struct {
	stream
	// latencies run from when each request was due to the end of its answer.
	latencies []time.Duration
}

func newTrace(s stream, length time.Duration) trace {
	return trace{s, slices.Repeat([]time.Duration{unanswered}, s.dueBefore(length))}
}

func (t trace) failures() int { return t.count(unanswered) + t.count(refused) + t.count(abandoned) }

func (t trace) count(failure time.Duration) (n int) {
	for _, latency := range t.latencies {
		if latency == failure {
			n++
		}
	}
	return n
}

// A spread sums up a part of a trace, in milliseconds. A failed request counts as infinitely slow.
type spread struct {
	p50, p99, p999, slowest float64
	// perSecond is the rate at which right answers arrived.
	perSecond float64
}

// between sums up the requests that fell due from one time to another.
func (t trace) between(from, to time.Duration) spread {
	sorted := slices.Sorted(slices.Values(t.latencies[t.dueBefore(from):t.dueBefore(to)]))
	quantile := func(q float64) float64 {
		latency := sorted[min(int(q*float64(len(sorted))), len(sorted)-1)]
		if latency >= abandoned {
			return math.Inf(1)
		}
		return latency.Seconds() * 1000
	}
	arrived := 0
	for i, latency := range t.latencies {
		if latency >= from-t.due(i) && latency < to-t.due(i) {
			arrived++
		}
	}
	return spread{quantile(0.5), quantile(0.99), quantile(0.999), quantile(1), float64(arrived) / (to - from).Seconds()}
}

func (t trace) overall() spread { return t.between(0, t.due(len(t.latencies))) }

// parseAnswer reports whether data holds a whole answer, and its status. The
// status is 0 unless data is exactly one answer with a Content-Length.
func parseAnswer(data []byte) (status int, complete bool) {
	head, body, found := bytes.Cut(data, []byte("\r\n\r\n"))
	if !found {
		return 0, false
	}
	_, rest, _ := bytes.Cut(head, []byte("\r\nContent-Length: "))
	digits, _, _ := bytes.Cut(rest, []byte("\r"))
	length, err := strconv.Atoi(string(digits))
	line, isHTTP := bytes.CutPrefix(head, []byte("HTTP/1.1 "))
	if err != nil || !isHTTP || len(body) > length {
		return 0, true
	}
	status, _ = strconv.Atoi(string(line[:3])) // What is no number gives 0.
	return status, len(body) == length
}
