package xlsx

import (
	"archive/zip"
	"errors"
	"fmt"
)

const (
	// maxSettingsBytes bounds each part whose content is kept in memory, such as the styles.
	maxSettingsBytes = 32 << 20
	// maxUnitBytes bounds the XML of one row or one text.
	maxUnitBytes = 1 << 20
	maxDepth     = 64
	// maxRows and maxColumns are Excel's own.
	maxRows    = 1 << 20
	maxColumns = 1 << 14
)

// ErrTooLarge marks a workbook that would take too much memory or disk.
var ErrTooLarge = errors.New("the workbook is too large")

func tooLarge(format string, args ...any) error {
	return fmt.Errorf("%w: %s; save the sheet as CSV", ErrTooLarge, fmt.Sprintf(format, args...))
}

// limits bound what a workbook may cost. Most grow with the file, so that a small one cannot unpack to a large cost.
type limits struct {
	// unpacked is the size of all parts.
	unpacked int64
	// textBytes is the size of all texts, and spillAt that from which they go to a temporary file.
	textBytes, spillAt int64
	// entries is the number of texts, and that of hyperlinks.
	entries int
}

func limitsFor(inMemory bool, fileSize int64) limits {
	entries := int(min(100_000+fileSize, 10_000_000))
	if inMemory {
		return limits{unpacked: 32 << 20, textBytes: 32 << 20, spillAt: 32 << 20, entries: entries}
	}
	return limits{unpacked: 4 << 30, textBytes: min(32<<20+100*fileSize, 4<<30-1), spillAt: 4 << 20, entries: entries}
}

// checkUnpacked can trust the sizes, since archive/zip fails a part that is longer than it says.
func (l limits) checkUnpacked(archive *zip.Reader) error {
	left := l.unpacked
	for _, part := range archive.File {
		left -= int64(min(part.UncompressedSize64, 1<<40))
		if left < 0 {
			return tooLarge("it unpacks to more than %d MiB", l.unpacked>>20)
		}
	}
	return nil
}

func checkSettings(part *zip.File) error {
	if part.UncompressedSize64 > maxSettingsBytes {
		return tooLarge("it has more than %d MiB of styles or other settings, in %.60s", maxSettingsBytes>>20, part.Name)
	}
	return nil
}
