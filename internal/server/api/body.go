package api

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"ringlet/internal/link"
)

// Input is a request with a JSON body. It is exported so that huma sees it when embedded.
type Input[T any] struct {
	Body strict[T]
}

func (in *Input[T]) bodyErr() error { return in.Body.err }

// strict is a T read from JSON with no leniency. It keeps its error instead of
// failing the decoder, so one bad link does not sink a batch.
type strict[T any] struct {
	value T
	err   error
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *strict[T]) UnmarshalJSON(data []byte) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if err := json.Unmarshal(data, &s.value, json.RejectUnknownMembers(true)); err != nil {
		s.err = explainJSON(err, reflect.TypeFor[T]())
	} else if jsontext.Value(data).Kind() == 'n' {
		// The decoder reads null as an empty object.
		s.err = notAnObject(reflect.TypeFor[T]())
	}
	return nil
}

// Schema implements [huma.SchemaProvider].
func (strict[T]) Schema(r huma.Registry) *huma.Schema {
	return r.Schema(reflect.TypeFor[T](), true, "")
}

// boundedList is the links of a batch, each with its own error.
type boundedList[T any] []strict[T]

// UnmarshalJSONFrom stops at the limit, so that millions of tiny items cost nothing.
func (l *boundedList[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	start, err := d.ReadToken()
	if err != nil {
		return err
	}
	if start.Kind() != '[' {
		return link.Invalidf("links: must be an array")
	}
	*l = boundedList[T]{}
	for d.PeekKind() != ']' {
		item, err := d.ReadValue()
		if err != nil {
			return err
		}
		if len(*l) == maxBatchLinks {
			return link.Errorf(link.ErrTooLarge, "links: there are more than the limit of 1,000 links; split the batch")
		}
		*l = append(*l, strict[T]{})
		_ = (*l)[len(*l)-1].UnmarshalJSON(item) // keeps its error
	}
	_, err = d.ReadToken()
	return err
}

// explainJSON says what is wrong with a body in the caller's terms, not Go's.
func explainJSON(err error, target reflect.Type) error {
	if known, ok := errors.AsType[*link.Error](err); ok {
		return known
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		cause := syntax.Err.Error()
		switch {
		case errors.Is(err, jsontext.ErrDuplicateName):
			cause = fmt.Sprintf("the field %.64q appears twice", syntax.JSONPointer.LastToken())
		case errors.Is(err, io.ErrUnexpectedEOF):
			cause = "it ends too soon"
		case syntax.JSONPointer.LastToken() == "password":
			cause = "the password is not written as a JSON string" // the decoder would quote a part of it
		}
		return newProblem(http.StatusBadRequest, fmt.Sprintf("the body is not valid JSON at byte %d: %s", syntax.ByteOffset, cause))
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return newProblem(http.StatusBadRequest, "the body is not valid JSON")
	}
	field := strings.TrimPrefix(string(semantic.JSONPointer), "/")
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return link.Invalidf("unknown field %.64q; the fields are %s", field, fieldNames(semantic.GoType))
	case field == "":
		return notAnObject(target)
	}
	return link.Invalidf("%s: must be %s", field, describe(semantic.GoType))
}

func notAnObject(target reflect.Type) error {
	return link.Invalidf("expected a JSON object with the fields %s", fieldNames(target))
}

func fieldNames(t reflect.Type) string {
	var names []string
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Slice:
		return "an array"
	case reflect.Map:
		return "an object"
	case reflect.Struct:
		return "an object with the fields " + fieldNames(t)
	}
	return "a string"
}
