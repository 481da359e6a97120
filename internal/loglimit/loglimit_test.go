package loglimit

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func newLog() (*slog.Logger, *bytes.Buffer) {
	var out bytes.Buffer
	return slog.New(New(slog.NewTextHandler(&out, nil), "file")), &out
}

func wantCount(t *testing.T, out *bytes.Buffer, words string, want int) {
	t.Helper()
	if got := strings.Count(out.String(), words); got != want {
		t.Errorf("the log has %q %d times, want %d", words, got, want)
	}
}

func TestARepeatedMessageGetsABurstAndThenALineInEachInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		logger, out := newLog()
		for i := range 100 {
			logger.Warn("slow", "try", i)
			logger.With("try", i).WithGroup("store").Error("down")
		}
		wantCount(t, out, "msg=slow", burst)
		wantCount(t, out, "msg=down", burst)
		wantCount(t, out, "suppressed", 0)

		out.Reset()
		for range 3 {
			time.Sleep(interval)
			for range 10 {
				logger.Warn("slow")
			}
		}
		wantCount(t, out, "msg=slow", 3)
		wantCount(t, out, fmt.Sprintf("suppressed=%d\n", 100-burst), 1)
		wantCount(t, out, "suppressed=9\n", 2)

		out.Reset()
		time.Sleep(time.Hour)
		for range 100 {
			logger.Warn("slow")
		}
		wantCount(t, out, "msg=slow", burst)
	})
}

func TestInformationAndKeptLinesAreNeverLeftOut(t *testing.T) {
	logger, out := newLog()
	for i := range 100 {
		logger.Info("joined")
		logger.Error("damaged", "file", i)
		logger.With("file", i).With("try", 1).Warn("unreadable")
	}
	wantCount(t, out, "\n", 300)
}

func TestMessagesThatVaryShareALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		logger, out := newLog()
		for i := range 10 * maxMessages {
			logger.Warn(fmt.Sprint("failure ", i))
		}
		wantCount(t, out, "\n", maxMessages+burst)

		time.Sleep(interval)
		for range 100 {
			logger.Warn("new")
		}
		wantCount(t, out, "msg=new", burst)
		if held := len(logger.Handler().(handler).limiter.buckets); held > maxMessages {
			t.Errorf("%d messages are remembered", held)
		}
	})
}
