package acme

import "testing"

func TestOnlyAPrivateAuthorityIsAskedForInternalNames(t *testing.T) {
	public, private := Config{On: true}, Config{On: true, Directory: "https://ca.corp.internal/directory"}
	for name, want := range map[string][2]bool{
		"go.example.com": {true, true}, "xn--bcher-kva.example.com": {true, true},
		"go": {false, true}, "localhost": {false, true}, "go.localhost": {false, true}, "go.corp.internal": {false, true},
		"192.0.2.1": {false, false}, "[2001:db8::1]": {false, false},
	} {
		if got := [2]bool{public.Unsupported(name) == "", private.Unsupported(name) == ""}; got != want {
			t.Errorf("%s is ordered from a public and a private authority: %v, want %v", name, got, want)
		}
	}
}
