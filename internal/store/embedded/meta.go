package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"

	"ringlet/idgen"
	"ringlet/internal/store"
)

// formatVersion changes when older versions must refuse a folder.
const formatVersion = 1

// formatRestoring is the format of a folder during a restore. It is no number, so every release refuses it, and shows it.
const formatRestoring = `"unfinished restore: run ringlet restore again"`

var errUnfinished = errors.New("unfinished restore")

const (
	metaFormat     = "format"
	metaShuffleKey = "shuffle-key"
	metaAdminKey   = "admin-key"
	metaJournal    = "journal"
	// metaRestore has the number of pages that an unfinished restore has loaded, and then the ID of its backup.
	metaRestore = "restore"
)

// loadMeta checks the format and reads the shuffle key. A new store gets both.
func (s *Store) loadMeta() error {
	ctx := context.Background()
	format, err := s.initMeta(ctx, metaFormat, []byte(strconv.Itoa(formatVersion)))
	if err != nil {
		return err
	}
	if err := checkFormat(format); err != nil {
		return err
	}
	key := make([]byte, idgen.KeySize)
	_, _ = rand.Read(key) // never fails
	s.region.ShuffleKey, err = s.initMeta(ctx, metaShuffleKey, key)
	return err
}

func checkFormat(format []byte) error {
	if string(format) == formatRestoring {
		return errUnfinished
	}
	if version, err := strconv.Atoi(string(format)); err != nil || version > formatVersion {
		return fmt.Errorf("it was written by a newer Ringlet, in format %s, and this one reads format %d: upgrade Ringlet", format, formatVersion)
	}
	return nil
}

// initMeta stores a value if the name has none, and returns the one in force.
func (s *Store) initMeta(ctx context.Context, name string, value []byte) ([]byte, error) {
	key := metaKey(name)
	err := s.update(ctx, key, func(b batch, stored []byte) error {
		if stored != nil {
			value = stored
		} else {
			b.set(key, value)
		}
		return nil
	})
	return value, err
}

// Region returns the store's only region, number 0.
func (s *Store) Region() store.Region { return s.region }

// Minted decodes a code, if it may have been minted here. The embedded store's region has no name.
func (s *Store) Minted(code string) (id idgen.ID, region string, ok bool) {
	codec, err := idgen.NewCodec(s.region.ShuffleKey)
	if err != nil {
		return id, "", false
	}
	id, ok = codec.Decode(code)
	leases, err := s.Leases(context.Background())
	return id, "", ok && err == nil && idgen.Granted(leases, id)
}

// AdminKey implements [access.AdminKeys].
func (s *Store) AdminKey(context.Context) ([]byte, error) { return s.get(metaKey(metaAdminKey)) }

// InitAdminKey implements [access.AdminKeys].
func (s *Store) InitAdminKey(ctx context.Context, hash []byte) ([]byte, error) {
	return s.initMeta(ctx, metaAdminKey, hash)
}

// SetAdminKey implements [access.AdminKeys].
func (s *Store) SetAdminKey(ctx context.Context, hash []byte) error {
	return s.update(ctx, metaKey(metaAdminKey), func(b batch, _ []byte) error {
		b.set(metaKey(metaAdminKey), hash)
		return nil
	})
}
