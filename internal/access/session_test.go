package access

import (
	"context"
	"errors"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/registry"
	"ringlet/test/rig"
)

// noStore leaves the tables to a node's memory.
type noStore struct{}

func (noStore) Entries(context.Context, string) ([]registry.Entry, error)  { return nil, nil }
func (noStore) PutEntries(context.Context, string, []registry.Entry) error { return nil }
func (noStore) WatchEntries(string, func([]registry.Entry))                {}
func (noStore) AwaitWatchers(context.Context)                              {}

func TestSignOutsHoldAndLapseByTheNodesClock(t *testing.T) {
	now := time.Date(2020, time.March, 1, 0, 0, 0, 0, time.UTC)
	guard, err := OpenGuard(t.Context(), noStore{}, nil, func() time.Time { return now })
	rig.Check(t, err)
	sessions, err := OpenSessions(t.Context(), noStore{}, guard, []byte("secret"))
	rig.Check(t, err)
	signOut := func() error {
		token := sessions.Begin(guard.admin)
		err := sessions.End(t.Context(), token)
		if err == nil && sessions.Resume(token) != nil {
			t.Fatal("a session outlived its sign-out")
		}
		return err
	}
	for range maxSignOuts {
		rig.Check(t, signOut())
	}
	if err := signOut(); !errors.Is(err, link.ErrForbidden) {
		t.Fatalf("beyond the limit: %v", err)
	}
	now = now.Add(2 * SessionLife)
	rig.Check(t, signOut())
}
