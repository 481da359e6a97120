package embedded

import (
	"bytes"
	"context"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/tags"
)

func tagsPrefix(space byte, workspace string) []byte {
	return append(append([]byte{space}, workspace...), 0)
}

// useKey sorts a workspace's latest use first.
func useKey(workspace string, id link.ID) []byte {
	id = inverted(id)
	return append(tagsPrefix(spaceTagUse, workspace), id[:]...)
}

// tagWordKey files a tag under a word. Every tag is also under the empty word.
func tagWordKey(workspace, word, tag string) []byte {
	return append(tagsPrefix(spaceTagWord, workspace), word+"\x00"+tag...)
}

// AddUses implements [tags.Store].
func (s *Store) AddUses(ctx context.Context, workspace string, uses []tags.Use) error {
	return s.supersedeUses(ctx, workspace, uses, func(b batch, use tags.Use) {
		b.set(useKey(workspace, use.ID), []byte(use.Tag))
		for _, word := range append(use.Words(), "") {
			b.set(tagWordKey(workspace, word, use.Tag), appendInt(nil, use.ID.Time().UnixMicro()))
		}
	})
}

// RemoveUses implements [tags.Store].
func (s *Store) RemoveUses(ctx context.Context, workspace string, uses []tags.Use) error {
	return s.supersedeUses(ctx, workspace, uses, func(b batch, use tags.Use) {
		for _, word := range append(use.Words(), "") {
			b.delete(tagWordKey(workspace, word, use.Tag))
		}
	})
}

// supersedeUses takes each use's tag out of the list and calls write, unless the tag has a later use.
func (s *Store) supersedeUses(ctx context.Context, workspace string, uses []tags.Use, write func(batch, tags.Use)) error {
	rows := make([]string, len(uses))
	for i, use := range uses {
		rows[i] = string(tagWordKey(workspace, "", use.Tag))
	}
	unlock, err := s.rows.Lock(ctx, rows...)
	if err != nil {
		return err
	}
	defer unlock()
	return s.write(spaceTagUse, func(b batch) error {
		it, err := s.filteredIter()
		if err != nil {
			return err
		}
		for _, i := range inOrder(rows) {
			if it.SeekPrefixGE([]byte(rows[i])) {
				last := storedUse(uses[i].Tag, it.Value())
				if last.ID.Compare(uses[i].ID) > 0 {
					continue
				}
				b.delete(useKey(workspace, last.ID))
			} else if it.Error() != nil {
				break
			}
			write(b, uses[i])
		}
		return it.Close()
	})
}

func storedUse(tag string, at []byte) tags.Use { return tags.NewUse(tag, time.UnixMicro(readInt(at))) }

// Uses implements [tags.Reader].
func (s *Store) Uses(ctx context.Context, workspace string, below link.ID, limit int) (uses []tags.Use, next link.ID, err error) {
	admission.Yield(ctx)
	prefix := tagsPrefix(spaceTagUse, workspace)
	start := prefix
	if below != (link.ID{}) {
		start = append(useKey(workspace, below), 0)
	}
	err = s.each(start, useKey(workspace, link.ID{}), func(key, tag []byte) bool {
		uses = append(uses, tags.Use{ID: inverted(link.ID(key[len(prefix):])), Tag: string(tag)})
		return len(uses) < limit
	})
	if len(uses) == limit {
		next = uses[limit-1].ID
	}
	return uses, next, err
}

// UsesByWord implements [tags.Reader].
func (s *Store) UsesByWord(ctx context.Context, workspace, prefix string, limit int) (uses []tags.Use, complete bool, err error) {
	admission.Yield(ctx)
	start := append(tagsPrefix(spaceTagWord, workspace), prefix...)
	// No UTF-8 text has the byte 0xff.
	err = s.each(start, append(bytes.Clone(start), 0xff), func(key, at []byte) bool {
		_, tag, _ := bytes.Cut(key[len(start):], []byte{0})
		uses = append(uses, storedUse(string(tag), at))
		return len(uses) <= limit
	})
	if len(uses) > limit {
		return nil, false, err
	}
	return uses, true, err
}

// CountListed implements [tags.Reader].
func (s *Store) CountListed(ctx context.Context, term link.Term) (int64, error) {
	admission.Yield(ctx)
	return s.CountTagged(ctx, term)
}
