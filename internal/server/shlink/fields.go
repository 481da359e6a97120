package shlink

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"
)

// fields reads a body or a query as loosely as Shlink does: a number or a switch may be a string, and an empty string is null.
// Reading a field takes it out. The first mistake is kept for [fields.done].
type fields struct {
	values object
	err    error
}

// formFields reads a query or a form, in which tags[] or tags[0] adds to the list tags.
func formFields(args *fasthttp.Args) *fields {
	values := object{}
	for key, value := range args.All() {
		name, _, isItem := strings.Cut(string(key), "[")
		list, _ := values[name].([]any)
		switch earlier, isText := values[name].(string); {
		case isText:
			values[name] = []any{earlier, string(value)}
		case isItem || list != nil:
			values[name] = append(list, string(value))
		default:
			values[name] = string(value)
		}
	}
	return &fields{values: values}
}

// body reads JSON whatever it is labelled, since `curl -d` calls that a form, or else a form.
func (c *call) body() (*fields, error) {
	text := bytes.TrimSpace(bytes.TrimPrefix(c.req.PostBody(), []byte("\ufeff")))
	isForm := bytes.HasPrefix(c.req.Request.Header.ContentType(), []byte("application/x-www-form-urlencoded"))
	if len(text) == 0 || isForm && text[0] != '{' {
		var form fasthttp.Args
		form.ParseBytes(text)
		return formFields(&form), nil
	}
	var values object
	if json.Unmarshal(text, &values) != nil || values == nil {
		return nil, newProblem(http.StatusBadRequest, "malformed-request-body", "Malformed request body", "the body is not a valid JSON object")
	}
	return &fields{values: values}, nil
}

func (f *fields) fail(name, format string, args ...any) {
	if f.err == nil {
		f.err = invalidf(name, format, args...)
	}
}

// has reports whether a field is given, if only as null.
func (f *fields) has(name string) bool {
	_, given := f.values[name]
	return given
}

func (f *fields) take(name string) any {
	value := f.values[name]
	delete(f.values, name)
	if value == "" {
		return nil
	}
	return value
}

// skip takes out fields that have no effect in Shlink either.
func (f *fields) skip(names ...string) {
	for _, name := range names {
		delete(f.values, name)
	}
}

func (f *fields) text(name string) string { return f.asText(name, f.take(name)) }

func (f *fields) asText(name string, value any) string {
	switch value := value.(type) {
	case nil:
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	default:
		f.fail(name, "must be one string")
	}
	return ""
}

// number returns nil for null.
func (f *fields) number(name string) *int {
	value := f.take(name)
	if value == nil {
		return nil
	}
	number, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	if err != nil || number != math.Trunc(number) {
		f.fail(name, "must be a whole number")
		return nil
	}
	return new(int(max(min(number, math.MaxInt32), math.MinInt32)))
}

// flag returns nil for null.
func (f *fields) flag(name string) *bool {
	value := f.take(name)
	if value == nil {
		return nil
	}
	on, err := strconv.ParseBool(fmt.Sprint(value))
	if err != nil {
		f.fail(name, "must be true or false")
	}
	return &on
}

func (f *fields) isOn(name string) bool {
	on := f.flag(name)
	return on != nil && *on
}

// time reads ISO 8601, in UTC if it has no zone. It returns the zero time for null.
func (f *fields) time(name string) time.Time {
	text := strings.ToUpper(strings.TrimSpace(f.text(name)))
	if text == "" {
		return time.Time{}
	}
	if date := len(time.DateOnly); len(text) > date && text[date] == ' ' {
		text = text[:date] + "T" + text[date+1:]
	}
	text = strings.ReplaceAll(text, " ", "+") // a + that was not escaped in a query
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07", ""} {
			if at, err := time.Parse(time.DateOnly+clock+zone, text); err == nil && at.Year() > 1 {
				return at
			}
		}
	}
	f.fail(name, "is not an ISO 8601 time, such as 2030-01-31T18:00:00+00:00")
	return time.Time{}
}

// items returns a list, or a lone value as a list. It returns nil for null.
func (f *fields) items(name string) []any {
	switch value := f.take(name).(type) {
	case nil:
		return nil
	case []any:
		return value
	default:
		return []any{value}
	}
}

// texts returns a list's strings that are not blank. It returns nil for null.
func (f *fields) texts(name string) []string {
	items := f.items(name)
	if items == nil {
		return nil
	}
	texts := []string{}
	for _, item := range items {
		if text := strings.TrimSpace(f.asText(name, item)); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// each reads a list of objects. A mistake in one of them counts as the list's.
func (f *fields) each(name string, read func(item *fields)) {
	for i, value := range f.items(name) {
		values, ok := value.(object)
		if !ok {
			f.fail(name, "must be a list of objects")
			return
		}
		item := &fields{values: values}
		read(item)
		if err := item.done(); err != nil {
			f.fail(name, "item %d: %v", i+1, err)
		}
	}
}

// choice returns one of the choices, and for null the first.
func (f *fields) choice(name string, choices ...string) string {
	text := f.text(name)
	if slices.Contains(choices, text) {
		return text
	}
	if text != "" {
		f.fail(name, "must be one of %s", strings.Join(choices, ", "))
	}
	return choices[0]
}

// done returns the first mistake. A field that was not read is one, unless it is empty and so asks for nothing.
func (f *fields) done() error {
	for _, name := range slices.Sorted(maps.Keys(f.values)) {
		if !isEmpty(f.values[name]) {
			f.fail(fmt.Sprintf("%.64s", name), "is not supported here; leave it out")
		}
	}
	return f.err
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case object:
		return !slices.ContainsFunc(slices.Collect(maps.Values(value)), func(member any) bool { return !isEmpty(member) })
	}
	return value == nil || value == "" || value == false || value == "false"
}
