package clicks

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"ringlet/internal/link"
)

// Packed entries travel between servers. Inside gzip, whose checksum guards them, they are the format's number and then
// for each entry its subject, and its key and detail after their lengths. The detail gives the count.
const (
	packedFormat = 1
	// Pack stops at whichever of these it reaches first.
	packEntries = 1000
	packBytes   = 256 << 10
	// maxUnpackedBytes leaves room for a large last entry.
	maxUnpackedBytes = 8 << 20
	// maxPackedCount keeps sums far from overflowing.
	maxPackedCount = 1 << 32
)

// Pack packs the first of some entries, without those that are stored, and returns the rest.
func Pack(entries []Entry) (packed []byte, rest []Entry) {
	plain := []byte{packedFormat}
	taken := 0
	for ; taken < min(len(entries), packEntries) && len(plain) < packBytes; taken++ {
		e := &entries[taken]
		if e.Stored {
			continue
		}
		var key []byte
		if e.Key != (link.Key{}) {
			key = e.Key.Append(nil)
		}
		plain = append(plain, e.Subject[:]...)
		plain = appendSized(plain, key)
		plain = appendSized(plain, e.Detail)
	}
	return deflate(plain), entries[taken:]
}

func deflate(plain []byte) []byte {
	var out bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed) // fails only for an unknown level
	_, _ = packer.Write(plain)                             // writes to memory
	_ = packer.Close()
	return out.Bytes()
}

func appendSized(b, field []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(field))), field...)
}

// Inflate returns what is inside packed entries, or an error if they are damaged or too large.
func Inflate(packed []byte) ([]byte, error) {
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	plain, err := io.ReadAll(io.LimitReader(unpacker, maxUnpackedBytes+1))
	if len(plain) > maxUnpackedBytes {
		return nil, fmt.Errorf("it unpacks to more than %d MiB", maxUnpackedBytes>>20)
	}
	return plain, err
}

// unframe returns what follows the format's number.
func unframe(packed []byte) ([]byte, error) {
	plain, err := Inflate(packed)
	if err != nil {
		return nil, err
	}
	d := decoder{rest: plain}
	if format := d.number(); format != packedFormat {
		return nil, fmt.Errorf("it has format %d, and this Ringlet reads format %d", format, packedFormat)
	}
	return d.rest, nil
}

// Unpack reverses [Pack]. It trusts nothing, and returns only entries that a store can take.
func Unpack(packed []byte) (entries []Entry, err error) {
	plain, err := unframe(packed)
	if err != nil {
		return nil, err
	}
	d := decoder{rest: plain}
	var previous Subject
	for d.more() {
		e, err := d.entry()
		switch {
		case err != nil:
			return nil, err
		case bytes.Compare(previous[:], e.Subject[:]) >= 0:
			return nil, errors.New("its entries are out of order")
		case len(entries) == packEntries:
			return nil, fmt.Errorf("it has more than %d entries", packEntries)
		}
		previous = e.Subject
		entries = append(entries, e)
	}
	return entries, nil
}

func (d *decoder) entry() (e Entry, err error) {
	copy(e.Subject[:], d.bytes(int64(len(e.Subject))))
	key := d.bytes(d.number())
	e.Detail = d.bytes(d.number())
	if d.err != nil || len(e.Detail) == 0 || !validDetail(e.Detail) {
		return e, errors.New("an entry is malformed")
	}
	switch kind := e.Subject[0]; {
	case kind == kindLink:
		e.Key, err = link.ParseKey(key)
		if err != nil || !link.PossibleCode(e.Key.Code) {
			return e, errors.New("an entry has a code that no link can have")
		}
	case kind != kindTag && kind != kindWorkspace || len(key) > 0:
		return e, errors.New("an entry is not for a link, a tag or a workspace")
	}
	for detail := (decoder{rest: e.Detail}); detail.more(); {
		detail.number() // the quarter
		count := detail.tally(ignoreShare)
		if count.People > maxPackedCount || count.Bots > maxPackedCount {
			return e, errors.New("an entry has too many clicks")
		}
		e.Count.Add(count)
	}
	return e, nil
}

func (d *decoder) bytes(size int64) []byte {
	if size > int64(len(d.rest)) {
		d.rest, d.err = nil, errDamaged
		return nil
	}
	field := d.rest[:size:size]
	d.rest = d.rest[size:]
	return field
}

// Visits returns how many visits to links a batch has that are not known to be stored.
func (b *Batch) Visits() int64 {
	ofLinks, _ := unstored(b)
	return int64(ofLinks)
}
