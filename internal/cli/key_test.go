package cli

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/home"
)

func inUTF16(order binary.AppendByteOrder, s string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestKeyFileAsToolsSaveIt(t *testing.T) {
	const key = "clé with a space 🔑"
	for name, content := range map[string]string{
		"bare":              key,
		"newline":           key + "\n",
		"cmd.exe echo":      key + " \r\n",
		"blank lines":       "\n" + key + "\n\n",
		"BOM":               "\ufeff" + key + "\r\n",
		"PowerShell":        inUTF16(binary.LittleEndian, "\ufeff"+key+"\r\n"),
		"UTF-16BE":          inUTF16(binary.BigEndian, "\ufeff"+key),
		"UTF-16LE, no mark": inUTF16(binary.LittleEndian, key+"\r\n"),
		"UTF-16BE, no mark": inUTF16(binary.BigEndian, key),
	} {
		if got, err := flags.ReadSecretFile(tempFile(t, content)); got != key || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestBadKeyFile(t *testing.T) {
	u := newUser(t)
	u.stub(refuseCalls(t))
	for path, want := range map[string]string{
		tempFile(t, ""):                         "empty",
		tempFile(t, "\ufeff\r\n"):               "empty",
		tempFile(t, "# production\n"+testKey):   "several lines",
		tempFile(t, "cl\xe9"):                   "not UTF-8",
		tempFile(t, "key\x00"):                  "control characters",
		tempFile(t, strings.Repeat("k", 1<<20)): "too large",
		filepath.Join(t.TempDir(), "missing"):   "missing",
		t.TempDir():                             "cannot use",
	} {
		contains(t, u.fails(ExitFailure, "link", "list", "--key-file", path), "--key-file", want)
		contains(t, u.with("RINGLET_ADMIN_KEY_FILE="+path).fails(ExitFailure, "serve"), "RINGLET_ADMIN_KEY_FILE", want)
	}
}

func TestKeyPrecedence(t *testing.T) {
	u := newUser(t)
	u.stub(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"code":"a","shortUrl":%q}`, r.Header.Get("Authorization"))
	})
	u = u.with("RINGLET_KEY=")
	sends := func(u *user, want string, flags ...string) {
		t.Helper()
		if got := u.ok(append([]string{"link", "create", "u"}, flags...)...); got != "Bearer "+want {
			t.Errorf("sent %q, want the key %q", got, want)
		}
	}
	contains(t, u.fails(ExitFailure, "link", "list"), "no key", "ringlet serve")

	writeFile(t, u.keyFile(), "saved\n")
	sends(u, "saved")
	sends(u.with("RINGLET_ADMIN_KEY_FILE="+tempFile(t, "admin-file")), "admin-file")
	u = u.with("RINGLET_ADMIN_KEY=admin")
	sends(u, "admin")
	sends(u.with("RINGLET_KEY_FILE="+tempFile(t, "variable-file")), "variable-file")
	u = u.with("RINGLET_KEY=variable\n")
	sends(u, "variable")
	sends(u, "file", "--key-file", tempFile(t, "file"))
	sends(u, "flag", "--key", "flag")
}

func TestServersStartingTogetherAgreeOnTheKey(t *testing.T) {
	path := newUser(t).keyFile()
	keys := make([]string, 8)
	var wg sync.WaitGroup
	for i := range keys {
		wg.Go(func() {
			var err error
			if keys[i], err = home.KeepKey(path, fmt.Sprint(testKey, i)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	saved := readFile(t, path)
	for _, key := range keys {
		if key+"\n" != saved {
			t.Errorf("a server uses %q, but the file holds %q", key, saved)
		}
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("files left behind: %v", entries)
	}
}

func TestOnlyAnEmptyKeyFileIsReplaced(t *testing.T) {
	if key, err := home.KeepKey(tempFile(t, "\n"), testKey); key != testKey || err != nil {
		t.Errorf("empty file: got %q, %v", key, err)
	}
	for _, content := range []string{"short", "# a note\nand-a-key-worth-keeping\n"} {
		path := tempFile(t, content)
		if _, err := home.KeepKey(path, testKey); err == nil || readFile(t, path) != content {
			t.Errorf("%q became %q, error %v", content, readFile(t, path), err)
		}
	}
}

func TestFolders(t *testing.T) {
	abs := t.TempDir()
	for _, c := range []struct{ goos, xdg, data, key string }{
		{"linux", "", "/home/.local/share/ringlet", "/home/.config/ringlet/admin-key"},
		{"linux", "relative", "/home/.local/share/ringlet", "/home/.config/ringlet/admin-key"},
		{"linux", abs, abs + "/ringlet", abs + "/ringlet/admin-key"},
		{"darwin", "", "/home/Library/Application Support/ringlet/data", "/home/Library/Application Support/ringlet/admin-key"},
		{"windows", "", "/local/ringlet", "/roaming/ringlet/admin-key"},
	} {
		vars := map[string]string{
			"HOME": "/home", "LocalAppData": "/local", "AppData": "/roaming", "XDG_DATA_HOME": c.xdg, "XDG_CONFIG_HOME": c.xdg,
		}
		f := home.Folders{GOOS: c.goos, Getenv: func(name string) string { return vars[name] }}
		data, _ := f.Data()
		key, _ := f.AdminKeyFile()
		if data != filepath.FromSlash(c.data) || key != filepath.FromSlash(c.key) {
			t.Errorf("%s with XDG %q: %s and %s", c.goos, c.xdg, data, key)
		}
	}
}

func TestAKeyForAnEdge(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	made := u.run(ExitOK, "key", "create", "sydney", "--scopes", "edge")
	contains(t, made.stderr, `for "ringlet edge"`)
	contains(t, squeeze(u.ok("key", "list")), "sydney (all) edge")
	contains(t, u.fails(ExitFailure, "link", "list", "--key", strings.TrimSpace(made.stdout)), `only for "ringlet edge"`)
	contains(t, u.fails(ExitFailure, "key", "create", "both", "--scopes", "edge,read"), "cannot be combined")
}
