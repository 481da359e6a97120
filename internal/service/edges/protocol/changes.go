package protocol

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"

	"ringlet/internal/link"
	"ringlet/internal/service/changes/tail"
)

// AppendChange appends the revision as a varint, and the key after its length.
func AppendChange(b []byte, change tail.Change) []byte {
	var key [64]byte
	b = protowire.AppendVarint(b, uint64(change.Revision))
	return protowire.AppendBytes(b, change.Key.Append(key[:0]))
}

// ParseChanges reverses [AppendChange].
func ParseChanges(b []byte) (changes []tail.Change, err error) {
	for len(b) > 0 {
		revision, revisionSize := protowire.ConsumeVarint(b)
		stored, keySize := protowire.ConsumeBytes(b[max(revisionSize, 0):])
		key, err := link.ParseKey(stored)
		if revisionSize < 0 || err != nil {
			return nil, errors.New("the list of changes is damaged")
		}
		changes = append(changes, tail.Change{Key: key, Revision: int64(revision)})
		b = b[revisionSize+keySize:]
	}
	return changes, nil
}
