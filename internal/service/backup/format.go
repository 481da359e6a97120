package backup

import (
	"crypto/sha256"
	"slices"
)

// A backup is a line with the version of its format, and then frames: a header, the pages, and a summary.
//
// A frame is the length of its body and the same with its bits inverted, each in four big-endian bytes, then the body, and then
// a checksum. The body is gob inside Zstandard. The checksum is the SHA-256 of the one before and the body, so each page is known
// to be whole, and in its place, before it is loaded.
const (
	// Format is the version that is written, and the newest that is read.
	Format    = 1
	firstLine = "ringlet backup %d\n"

	lengthBytes = 8
	// A page is closed at pageBytes, in which each item counts itemBytes beside its texts.
	pageBytes = 1 << 20
	itemBytes = 64
	// maxFrameBytes bounds a body, packed or not.
	maxFrameBytes = 32 << 20
)

// frame has one of its fields.
type frame struct {
	Header  *Header
	Page    *Page
	Summary *Summary
	// Failure says why the writer gave up. It stands in the place of the summary.
	Failure string
}

type checksum [sha256.Size]byte

func (c checksum) next(body []byte) checksum { return sha256.Sum256(slices.Concat(c[:], body)) }

// Summary counts what a backup holds, or what has been written or read of it so far.
type Summary struct {
	Pages int
	// Links includes the deleted ones.
	Links, Versions, Events int64
}

func (s *Summary) add(p *Page) {
	s.Pages++
	s.Links += int64(len(p.Links))
	s.Versions += int64(len(p.Versions))
	s.Events += int64(len(p.Events))
}
