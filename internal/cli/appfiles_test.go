package cli

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"ringlet/client/wire"
	"ringlet/test/rig"
)

func TestAppFilesAreReadAsEditorsSaveThem(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve("--base-url", "https://short.test")
	saved := func(text string, as encoding.Encoding) string {
		data, err := as.NewEncoder().Bytes([]byte(text))
		rig.Check(t, err)
		path := filepath.Join(t.TempDir(), "file")
		rig.Check(t, os.WriteFile(path, data, 0o600))
		return path
	}
	const apple, served = "{\r\n  \"applinks\": {\"z\": \"é&\", \"a\": 1}\r\n}\r\n", `{"applinks":{"z":"é&","a":1}}`
	contains(t, u.ok("domain", "add", "go.test", "--asset-links", saved("[]", unicode.UTF8)), "https://go.test/.well-known/assetlinks.json")
	for _, as := range []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		u.ok("domain", "edit", "go.test", "--apple-app-site-association", "")
		d := decode[wire.Domain](t, u.ok("domain", "edit", "go.test", "--apple-app-site-association", saved(apple, as), "--json"))
		if d.AppleAppSiteAssociation != served || d.AssetLinks != "[]" {
			t.Errorf("%v: got %+v", as, d)
		}
	}

	contains(t, u.fails(ExitUsage, "domain", "edit", "go.test", "--asset-links", saved("[\n{},\n}", unicode.UTF8)), "--asset-links", "line 3")
	contains(t, u.fails(ExitUsage, "domain", "edit", "go.test", "--asset-links", saved("", unicode.UTF8)), "not JSON")
	contains(t, u.fails(ExitFailure, "domain", "edit", "go.test", "--asset-links", saved(apple, unicode.UTF8)), "must be a JSON array")
	lacks(t, u.ok("domain", "edit", "go.test", "--asset-links", ""), "assetlinks.json")
}
