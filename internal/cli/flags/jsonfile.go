package flags

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxJSONFile = 8 << 20

// ReadJSONFile reads a file that holds one JSON value, in UTF-8 or with a byte order mark. An error names the line.
func ReadJSONFile(path string) (jsontext.Value, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxJSONFile+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxJSONFile {
		return nil, fmt.Errorf("it is larger than %d MiB", maxJSONFile>>20)
	}
	var value jsontext.Value
	err = json.Unmarshal(data, &value)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(data[:syntax.ByteOffset], []byte("\n"))
		return nil, fmt.Errorf("it is not JSON in UTF-8: line %d: %w", line, syntax.Err)
	}
	return value, err
}
