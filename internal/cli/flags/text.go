package flags

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errTooLarge = errors.New("it is too large")

// ReadFile is [ReadText] for a file. Its error does not name the path.
func ReadFile(path string, maxBytes int) (text string, err error) {
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		text, err = ReadText(f, maxBytes)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return text, err
}

// ReadText reads a short text, however an editor or a shell has encoded it.
func ReadText(r io.Reader, maxBytes int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(maxBytes)+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxBytes {
		return "", errTooLarge
	}
	// Without a byte order mark, UTF-16 shows by the zero half of each ASCII character.
	var unmarked transform.Transformer = transform.Nop
	switch bytes.IndexByte(data, 0) {
	case 0:
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	case 1:
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unmarked), data)
	return string(data), err
}
