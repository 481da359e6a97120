package link

import (
	"bytes"
	"encoding/hex"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

func fullRecord() Record {
	created := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	return Record{
		Key: Key{Domain: 3, Code: "docs"}, ID: NewID(created, 7), Revision: 5, Token: 9, Workspace: "w",
		LongURL: "https://a.test/", Host: "a.test", Title: "T", Tags: []string{"x", "y"}, Ref: "r", Redirect: 308,
		Disabled: true, Shared: true, Edited: true, Deleted: true, ExpiresAt: created.Add(time.Hour), PurgeAt: created.Add(2 * time.Hour),
		ImportKey: "k", ImportedClicks: 4, Retarget: 6,
		Settings: Settings{CDNTTL: NoCDN, StartsAt: created, FallbackURL: "f", ForwardQuery: true},
	}
}

// These bytes are on users' disks: they may be added to, never changed.
const (
	storedRecord = "010a1000064bf535af10000000000000000007100518092201772a0f68747470733a2f2f612e746573742f3201543a01783a01794201724" +
		"8b402500158016080f1efcbca3368017080cecbcdca337a06612e746573748001018801019001019a01016ba00104a80106b001809494caca33ba010166"
	storedTerm = "441f678f4948ffb4631aeb16d9f5c299"
)

func TestStoredFormatIsFrozen(t *testing.T) {
	want := fullRecord()
	if got := hex.EncodeToString(want.Append(nil)); got != storedRecord {
		t.Errorf("record encodes as %s", got)
	}
	stored, _ := hex.DecodeString(storedRecord)
	if got, err := Decode(want.Key, stored); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Decode = %+v, %v", got, err)
	}
	if term := NewTerm("w", ByTag, "x"); hex.EncodeToString(term[:]) != storedTerm {
		t.Errorf("term is %x", term)
	}
	if key, err := ParseKey([]byte("\x00\x00\x00\x03docs")); key != want.Key || err != nil {
		t.Errorf("ParseKey = %v, %v", key, err)
	}
}

func TestARecordThatDecidesHasAFormatOfItsOwn(t *testing.T) {
	rule := Rule{Destination{URL: "r"}, &Conditions{
		Countries: []string{"DE"}, Systems: []string{"ios"}, Devices: []string{"tv"},
		Languages: []string{"de"}, Networks: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")},
		Query: []Parameter{{Name: "a", Value: "b"}}, After: 1, Before: 2,
	}}
	for stored, settings := range map[string]Settings{
		`[{"url":"r","countries":["DE"],"systems":["ios"],"devices":["tv"],"languages":["de"],"networks":["10.0.0.0/8"],` +
			`"query":[{"name":"a","value":"b"}],"after":1,"before":2}]`: {Rules: []Rule{rule}},
		`[{"url":"s","weight":3}]`: {Split: []Side{{Destination: Destination{URL: "s"}, Weight: 3}}},
		"\xc2\x02\x04hash":         {Password: "hash"},
		"\xd0\x02\x07":             {MaxClicks: 7},
	} {
		want := fullRecord()
		want.Settings = settings
		b := want.Append(nil)
		if got, err := Decode(want.Key, b); b[0] != 2 || !bytes.Contains(b, []byte(stored)) || err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q came back as %+v, %v", b, got, err)
		}
		if damaged := bytes.Replace(b, []byte(`"url"`), []byte(`"url'`), 1); !bytes.Equal(damaged, b) {
			if _, err := Decode(want.Key, damaged); err == nil {
				t.Errorf("%q was read without its setting", damaged)
			}
		}
	}
}

func TestAnEditKeepsFieldsOfLaterVersions(t *testing.T) {
	later := protowire.AppendString(protowire.AppendTag(nil, 100, protowire.BytesType), "future")
	later = protowire.AppendFixed64(protowire.AppendTag(later, 101, protowire.Fixed64Type), 42)
	r := fullRecord()
	r, err := Decode(r.Key, append(r.Append(nil), later...))
	r.Title = "edited"
	if err != nil || !bytes.HasSuffix(r.Append(nil), later) {
		t.Fatalf("the unknown fields were lost; err %v", err)
	}
}

func TestDecodeRefusesWhatItCannotRead(t *testing.T) {
	r := fullRecord()
	good := r.Append(nil)
	for name, c := range map[string]struct {
		stored []byte
		want   string
	}{
		"empty":     {nil, "damaged"},
		"cut short": {good[:len(good)-2], "damaged"},
		"no ID":     {good[:1], "damaged"},
		"newer":     {append([]byte{newestFormat + 1}, good[1:]...), "upgrade"},
	} {
		if _, err := Decode(r.Key, c.stored); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90s": 90 * time.Second, "12h": 12 * time.Hour, "30d": 30 * day, "1d12h": 36 * time.Hour, "1.5h": 90 * time.Minute,
	} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("%q = %v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"", "0", "0s", "0d", "-5s", "-1d", "1d-1h", "30", "d", "1.5d", "1w", "soon", "1ns", "40000d", "99999999999999999999d",
		"36600d1h", "2000000h",
	} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("%q = %v", text, got)
		}
	}
}

func TestRevisionsRiseWhateverTheClockSays(t *testing.T) {
	now := time.Now()
	fast := NextRevision(FirstRevision, now.Add(time.Hour))
	if next := NextRevision(fast, now); next <= fast {
		t.Errorf("%d follows %d", next, fast)
	}
	if first := NextRevision(0, time.Unix(0, 0)); first <= FirstRevision {
		t.Errorf("an alias starts at %d, like a generated link", first)
	}
}

func TestWords(t *testing.T) {
	if got := Words("Spring SALE: 50% off, spring Größe!"); !slices.Equal(got, []string{"spring", "sale", "50", "off", "größe"}) {
		t.Errorf("Words = %q", got)
	}
}
