package blocklist

import "testing"

func TestAPageIsNotTakenForItsHost(t *testing.T) {
	for typed, want := range map[string]string{
		" *.Bad.example ": "bad.example", "https://bad.example:8443/ ": "bad.example", "2001:db8::1": "[2001:db8::1]",
		"bad.example/page": "", "https://bad.example?page=1": "", "bad.example#page": "", `https://bad.example\page`: "",
	} {
		if got, err := parse(typed); got != want || (err != nil) != (want == "") {
			t.Errorf("parse(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
}
