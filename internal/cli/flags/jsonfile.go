package flags

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const maxJSONFile = 8 << 20

// ReadJSONFile is [ReadFile] for a file that holds one JSON value. An error names the line.
func ReadJSONFile(path string) (jsontext.Value, error) {
	text, err := ReadFile(path, maxJSONFile)
	if err != nil {
		return nil, err
	}
	var value jsontext.Value
	err = json.Unmarshal([]byte(text), &value)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + strings.Count(text[:syntax.ByteOffset], "\n")
		return nil, fmt.Errorf("it is not JSON: line %d: %w", line, syntax.Err)
	}
	return value, err
}
