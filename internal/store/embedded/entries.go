package embedded

import (
	"bytes"
	"context"

	"ringlet/internal/link"
	"ringlet/internal/service/registry"
)

const entryHeadLen = 8 + 8

func entryKey(table, name string) []byte { return []byte(string(spaceEntry) + table + "\x00" + name) }

func (b batch) putEntry(table string, e registry.Entry) {
	head := appendInt(appendInt(nil, e.Version), link.Millis(e.Until))
	b.set(entryKey(table, e.Name), append(head, e.Value...))
}

// decodeEntry needs at least entryHeadLen bytes.
func decodeEntry(name, stored []byte) registry.Entry {
	return registry.Entry{
		Name: string(name), Value: bytes.Clone(stored[entryHeadLen:]),
		Version: readInt(stored), Until: link.FromMillis(readInt(stored[8:])),
	}
}

func (s *Store) lapsed(e registry.Entry) bool {
	return !e.Until.IsZero() && e.Until.Before(s.cfg.Now())
}

// Entries implements [registry.Store]. It also deletes the rows that have expired.
func (s *Store) Entries(_ context.Context, table string) (entries []registry.Entry, err error) {
	expired := s.newBatch()
	defer expired.b.Close()
	first := entryKey(table, "")
	err = s.each(first, entryKey(table, "\xff"), func(key, value []byte) bool {
		if len(value) < entryHeadLen {
			return true
		}
		entry := decodeEntry(key[len(first):], value)
		if s.lapsed(entry) {
			expired.delete(key)
		} else {
			entries = append(entries, entry)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	return entries, s.commit(expired)
}

// PutEntries implements [registry.Store].
func (s *Store) PutEntries(ctx context.Context, table string, entries []registry.Entry) error {
	unlock, err := s.rows.Lock(ctx, string(entryKey(table, "")))
	if err != nil {
		return err
	}
	defer unlock()
	return s.write(spaceEntry, func(b batch) error {
		for i := range entries {
			e := &entries[i]
			stored, err := s.get(entryKey(table, e.Name))
			if err != nil {
				return err
			}
			e.Version = max(e.Version, s.cfg.Now().UnixMicro())
			if len(stored) >= entryHeadLen {
				e.Version = max(e.Version, readInt(stored)+1)
			}
			b.putEntry(table, *e)
		}
		return nil
	})
}

// WatchEntries implements [registry.Store]. There is no other node to hear from.
func (*Store) WatchEntries(string, func([]registry.Entry)) {}

// AwaitWatchers implements [registry.Store].
func (*Store) AwaitWatchers(context.Context) {}
