package link

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"google.golang.org/protobuf/encoding/protowire"

	"ringlet/client/wire"
)

// A record's first byte is its format. Adding a field does not change it; it changes only when older versions must refuse to read.
const (
	plainFormat = 1
	// decidingFormat is for settings that [Settings.DependOnVisitor]. A version that passed them over would let anybody through.
	decidingFormat = 2
	newestFormat   = decidingFormat
)

// ErrUnreadable is in every error of [Decode].
var ErrUnreadable = errors.New("stored link cannot be read")

var errCorrupt = fmt.Errorf("%w: it is damaged", ErrUnreadable)

// tagsField is the number of a record's tags.
const tagsField = 7

// fieldList has a pointer to each stored field, at the field's number. It is an array so that it costs no allocation.
type fieldList [51]any

// fields numbers the stored fields, which follow the first byte in Protocol Buffers wire format. A number is never
// given a new meaning. The settings are taken from s, which keeps r itself off the heap.
func (r *Record) fields(s *Settings) fieldList {
	fields := fieldList{
		1: &r.ID, 2: &r.Revision, 3: &r.Token, 4: &r.Workspace, 5: &r.LongURL, 6: &r.Title, tagsField: &r.Tags, 8: &r.Ref,
		9: &r.Redirect, 10: &r.Disabled, 11: &r.Shared, 12: &r.ExpiresAt, 13: &r.Deleted, 14: &r.PurgeAt, 15: &r.Host,
		17: &r.Edited, 19: &r.ImportKey, 20: &r.ImportedClicks, 21: &r.Retarget,
		24: &r.FormerCDNUse, 25: &r.Origin, 26: &r.SharedWith, 27: &r.CreatedBy,
		28: &r.change.Number, 29: &r.change.ID, 30: (*string)(&r.change.Action), 31: &r.change.By, 32: &r.changeHoldsAt,
		33: &r.FormerWorkspaces, 34: &r.ImportedAt, 35: &r.CreatedIn, 36: &r.change.Job,
		37: &r.AfterMend, 38: &r.Former, 39: &r.Erased, 41: &r.Indexed,
		43: &r.RowURL, 44: &r.ClicksUsed, 45: &r.RowKey, 48: &r.LaterClicksUsed, 49: &r.SourceHash, 50: &r.Undone,
	}
	for i := range settings {
		fields[settings[i].number] = settings[i].field(s)
	}
	return fields
}

// Append appends the record's stored form, which leaves out the key and the fields that are zero.
func (r *Record) Append(b []byte) []byte {
	format := byte(plainFormat)
	if r.DependOnVisitor() {
		format = decidingFormat
	}
	b = append(b, format)
	for number, field := range r.fields(new(r.Settings)) {
		if field != nil {
			b = appendField(b, protowire.Number(number), field)
		}
	}
	return append(b, r.unknown...)
}

// Decode reverses [Record.Append]. The result does not refer to b.
func Decode(key Key, b []byte) (Record, error) {
	if len(b) == 0 || b[0] < plainFormat {
		return Record{}, errCorrupt
	}
	if b[0] > newestFormat {
		return Record{}, fmt.Errorf("%w: it has format %d, and this version of Ringlet reads %d: upgrade it",
			ErrUnreadable, b[0], newestFormat)
	}
	r := Record{Key: key}
	var settings Settings
	fields := r.fields(&settings)
	format := b[0]
	b = b[1:]
	for len(b) > 0 {
		number, kind, tagSize := protowire.ConsumeTag(b)
		if tagSize < 0 {
			return Record{}, errCorrupt
		}
		valueSize := protowire.ConsumeFieldValue(number, kind, b[tagSize:])
		if valueSize < 0 {
			return Record{}, errCorrupt
		}
		whole := b[:tagSize+valueSize]
		if int(number) >= len(fields) || !setField(fields[number], kind, whole[tagSize:]) {
			if format == decidingFormat && isSetting(number) {
				return Record{}, errCorrupt
			}
			r.unknown = append(r.unknown, whole...)
		}
		b = b[len(whole):]
	}
	if r.ID == (ID{}) {
		return Record{}, errCorrupt
	}
	r.Settings = settings
	return r, nil
}

func isSetting(number protowire.Number) bool {
	return slices.ContainsFunc(settings, func(s Setting) bool { return s.number == int(number) })
}

// HasTags reports whether a stored record has a tag. Unlike [Decode], it allocates nothing.
func HasTags(stored []byte) bool {
	for rest := stored[min(len(stored), 1):]; len(rest) > 0; {
		number, _, size := protowire.ConsumeField(rest)
		if size < 0 || number == tagsField {
			return size > 0
		}
		rest = rest[size:]
	}
	return false
}

// DecodeRow is [Decode] for the outcome of a store's read: a nil row is [ErrNotFound], unless the read failed.
func DecodeRow(key Key, row []byte, readErr error) (Record, error) {
	if readErr != nil || row == nil {
		return Record{}, cmp.Or(readErr, ErrNotFound)
	}
	return Decode(key, row)
}

func appendField(b []byte, number protowire.Number, field any) []byte {
	var n uint64
	switch field := field.(type) {
	case *ID:
		if *field == (ID{}) {
			return b
		}
		return appendText(b, number, string(field[:]))
	case *wire.Actor:
		return appendText(b, number, encodeActor(field))
	case *string:
		return appendText(b, number, *field)
	case *[]string:
		for _, text := range *field {
			b = appendText(b, number, text)
		}
		return b
	case *[]Rule:
		return appendText(b, number, jsonText(*field))
	case *[]Side:
		return appendText(b, number, jsonText(*field))
	case *bool:
		n = protowire.EncodeBool(*field)
	case *int:
		n = uint64(*field)
	case *int64:
		n = uint64(*field)
	case *uint64:
		n = *field
	case *CDNUse:
		n = uint64(*field)
	case *Origin:
		n = uint64(*field)
	case *time.Time:
		n = uint64(Millis(*field))
	case *time.Duration:
		n = protowire.EncodeZigZag(int64(*field / time.Second))
	default:
		panic("link: a field's type has no stored form")
	}
	if n == 0 {
		return b
	}
	return protowire.AppendVarint(protowire.AppendTag(b, number, protowire.VarintType), n)
}

// jsonText returns the stored form of a setting that is a list.
func jsonText[T any](list []T) string {
	if len(list) == 0 {
		return ""
	}
	text, _ := json.Marshal(list) // settings are plain data
	return string(text)
}

// setJSON reverses [jsonText].
func setJSON[T any](field *[]T, text []byte) bool {
	var list []T
	err := json.Unmarshal(text, &list)
	*field = list
	return err == nil
}

func appendText(b []byte, number protowire.Number, text string) []byte {
	if text == "" {
		return b
	}
	return protowire.AppendString(protowire.AppendTag(b, number, protowire.BytesType), text)
}

// setField reports whether the value is of a kind that the field can hold.
func setField(field any, kind protowire.Type, value []byte) bool {
	switch kind {
	case protowire.BytesType:
		text, _ := protowire.ConsumeBytes(value)
		return setText(field, text)
	case protowire.VarintType:
		n, _ := protowire.ConsumeVarint(value)
		return setNumber(field, n)
	}
	return false
}

func setText(field any, text []byte) bool {
	switch field := field.(type) {
	case *ID:
		copy(field[:], text)
	case *wire.Actor:
		*field = decodeActor(text)
	case *string:
		*field = string(text)
	case *[]string:
		*field = append(*field, string(text))
	case *[]Rule:
		return setJSON(field, text)
	case *[]Side:
		return setJSON(field, text)
	default:
		return false
	}
	return true
}

func setNumber(field any, n uint64) bool {
	switch field := field.(type) {
	case *bool:
		*field = n != 0
	case *int:
		*field = int(n)
	case *int64:
		*field = int64(n)
	case *uint64:
		*field = n
	case *CDNUse:
		*field = CDNUse(n)
	case *Origin:
		*field = Origin(n)
	case *time.Time:
		*field = FromMillis(int64(n))
	case *time.Duration:
		*field = time.Duration(protowire.DecodeZigZag(n)) * time.Second
	default:
		return false
	}
	return true
}

// Millis returns t in Unix milliseconds, and 0 for the zero time.
func Millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// FromMillis reverses [Millis].
func FromMillis(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}
