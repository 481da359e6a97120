package backup

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ringlet/idgen"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
)

// silent is a source that gives nothing for a time.
type silent time.Duration

func (silent) Identity(context.Context) (Identity, error) {
	return Identity{ShuffleKey: make([]byte, idgen.KeySize)}, nil
}

func (s silent) Dump(ctx context.Context, _ func(Item) error) error {
	select {
	case <-time.After(time.Duration(s)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// fullDisk takes no audit events.
type fullDisk struct{ audit.Store }

func (fullDisk) AppendEvent(context.Context, audit.Entry) error { return link.ErrNoSpace }

// onFullDisk returns a service whose store takes no writes.
func onFullDisk(source Source) *Service {
	logger := slog.New(slog.DiscardHandler)
	flush := func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	}
	return New(Config{Source: source, Flush: flush, Audit: audit.New(fullDisk{}, 0, time.Now, logger), Now: time.Now, Logger: logger})
}

func download(ctx context.Context, s *Service, out io.Writer) error {
	return s.Download(ctx, &access.Principal{Workspace: access.DefaultWorkspace, Scopes: access.Admin}, out)
}

func readAll(t *testing.T, file io.Reader) (Progress, error) {
	t.Helper()
	r, err := NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	err = r.Verify(t.Context(), func(Progress) {})
	return r.Progress(), err
}

func TestASlowStoreStillSendsPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var file bytes.Buffer
		if err := download(t.Context(), onFullDisk(silent(10*keepAliveEvery+time.Second)), &file); err != nil {
			t.Fatal(err)
		}
		if read, err := readAll(t, &file); err != nil || read.Pages != 11 {
			t.Errorf("got %+v, %v", read, err)
		}
	})
}

func TestDownloadsAreBoundedAndEndWithTheNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := onFullDisk(silent(time.Hour))
		var files [maxDownloads]bytes.Buffer
		for i := range files {
			go func() { _ = download(t.Context(), s, &files[i]) }()
		}
		time.Sleep(time.Minute)
		if err := download(t.Context(), s, io.Discard); !errors.Is(err, link.ErrLimited) {
			t.Errorf("one more got %v", err)
		}
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
		for i := range files {
			if _, err := readAll(t, &files[i]); !errors.Is(err, ErrCut) || !strings.Contains(err.Error(), ErrStopping.Error()) {
				t.Errorf("the file ends with %v", err)
			}
		}
	})
}

// hangsUp takes only so many writes.
type hangsUp int

func (h *hangsUp) Write(b []byte) (int, error) {
	if *h == 0 {
		return 0, io.ErrClosedPipe
	}
	*h--
	return len(b), nil
}

func TestAReaderThatHasLeftEndsTheDump(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		_, err := Write(t.Context(), new(hangsUp(3)), silent(time.Hour), "test", began)
		if !errors.Is(err, io.ErrClosedPipe) || time.Since(began) != 2*keepAliveEvery {
			t.Errorf("got %v after %s", err, time.Since(began))
		}
	})
}
