package acme

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/caddyserver/certmagic"

	"ringlet/internal/concurrency/retry"
	"ringlet/internal/link"
	"ringlet/internal/service/certificates"
	"ringlet/internal/service/registry"
)

// storage implements [certmagic.Storage] for an issuer, which keeps its account and its open challenges there.
type storage struct {
	accounts   *registry.Table[[]byte]
	challenges *Challenges
	locks      *certificates.Locks
	// unlocks has the function that gives back each lock that this node holds.
	unlocks sync.Map
}

func openStorage(ctx context.Context, node Node) (s *storage, err error) {
	s = &storage{locks: node.Locks}
	if s.accounts, err = registry.Open(ctx, node.Registry, "acme-accounts", registry.Options[[]byte]{}); err != nil {
		return nil, err
	}
	s.challenges, err = openChallenges(ctx, node.Registry, node.Now)
	return s, err
}

// challengeName returns the name that a key holds the challenge of, if it is such a key.
func challengeName(key string) (name string, ok bool) {
	folder, file := path.Split(key)
	return strings.TrimSuffix(file, ".json"), path.Base(folder) == "challenge_tokens"
}

func (s *storage) Store(ctx context.Context, key string, value []byte) error {
	if name, ok := challengeName(key); ok {
		return s.challenges.present(ctx, name, value)
	}
	return s.accounts.Put(ctx, map[string]*[]byte{key: &value})
}

func (s *storage) Delete(ctx context.Context, key string) error {
	if name, ok := challengeName(key); ok {
		return s.challenges.put(ctx, name, nil)
	}
	return s.accounts.Put(ctx, map[string]*[]byte{key: nil})
}

// Load reads the store, since another node may have made the account a moment ago.
func (s *storage) Load(ctx context.Context, key string) ([]byte, error) {
	if err := s.accounts.Refresh(ctx); err != nil {
		return nil, err
	}
	value := s.accounts.All()[key]
	if value == nil {
		return nil, fs.ErrNotExist
	}
	return *value, nil
}

func (s *storage) Exists(ctx context.Context, key string) bool {
	_, err := s.Load(ctx, key)
	return err == nil
}

// List and Stat serve only to find an account whose address is not known.

func (*storage) List(context.Context, string, bool) ([]string, error) {
	return nil, errors.ErrUnsupported
}

func (*storage) Stat(context.Context, string) (certmagic.KeyInfo, error) {
	return certmagic.KeyInfo{}, errors.ErrUnsupported
}

func (s *storage) Lock(ctx context.Context, name string) error {
	return retry.Policy{First: 100 * time.Millisecond, Longest: time.Second}.Do(ctx, func() error {
		// The prefix keeps it from every domain's lock.
		_, unlock, err := s.locks.TryLock(ctx, "certmagic "+name)
		if err == nil {
			s.unlocks.Store(name, unlock)
		}
		if errors.Is(err, link.ErrConflict) {
			return err
		}
		return retry.Permanent(err)
	})
}

func (s *storage) Unlock(_ context.Context, name string) error {
	if unlock, held := s.unlocks.LoadAndDelete(name); held {
		unlock.(func())()
	}
	return nil
}
