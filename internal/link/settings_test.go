package link

import (
	"bytes"
	"reflect"
	"testing"

	"ringlet/client/wire"
)

func TestEverySettingIsDefinedUnderANumberOfItsOwn(t *testing.T) {
	stored, sent := reflect.TypeFor[Settings]().NumField(), reflect.TypeFor[wire.Settings]().NumField()
	if len(settings) != stored || len(settings) != sent {
		t.Fatalf("%d settings are defined, but %d are stored and %d are sent", len(settings), stored, sent)
	}
	numbered := 0
	for _, field := range new(Record).fields(&Settings{}) {
		if field != nil {
			numbered++
		}
	}
	const unnumbered = 5 // Key, PendingJob and unknown, and Settings and change themselves
	if want := reflect.TypeFor[Record]().NumField() - unnumbered + stored + reflect.TypeFor[Change]().NumField(); numbered != want {
		t.Errorf("%d fields have a number, of %d: one has none, or two share one", numbered, want)
	}
}

func FuzzDecode(f *testing.F) {
	seed := fullRecord()
	f.Add(seed.Append(nil))
	f.Add(append(seed.Append(nil), 0xa2, 0x06, 1, 'x'))
	f.Fuzz(func(t *testing.T, stored []byte) {
		r, err := Decode(seed.Key, stored)
		if err != nil {
			return
		}
		again, err := Decode(seed.Key, r.Append(nil))
		if err != nil || again.ID != r.ID || again.LongURL != r.LongURL || !bytes.Equal(again.unknown, r.unknown) {
			t.Errorf("%+v came back as %+v, %v", r, again, err)
		}
	})
}

func FuzzParseDuration(f *testing.F) {
	f.Add("1d12h")
	f.Add("36600d1h")
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseDuration(text)
		if err != nil {
			return
		}
		if again, err := ParseDuration(FormatDuration(d)); d <= 0 || again != d {
			t.Errorf("%q is %v, and came back as %v, %v", text, d, again, err)
		}
	})
}
