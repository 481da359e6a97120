package cli

import (
	"errors"
	"path/filepath"
	"runtime"
)

// folders finds Ringlet's folders among the user's. Unlike os.UserConfigDir it
// reads an [Env], and it honours the XDG variables on every system.
type folders struct {
	goos   string
	getenv func(string) string
}

func userFolders(env Env) folders { return folders{goos: runtime.GOOS, getenv: env.Getenv} }

// data returns the default folder of the embedded store.
func (f folders) data() (string, error) {
	switch {
	case filepath.IsAbs(f.getenv("XDG_DATA_HOME")):
		return f.below("XDG_DATA_HOME", "ringlet")
	case f.goos == "windows":
		return f.below("LocalAppData", "ringlet")
	case f.goos == "darwin":
		// One level down, because the key file shares this folder and must outlive the store.
		return f.below("HOME", "Library/Application Support/ringlet/data")
	default:
		return f.below("HOME", ".local/share/ringlet")
	}
}

// adminKeyFile returns where serve saves the key it makes, and client commands look for it.
func (f folders) adminKeyFile() (string, error) {
	switch {
	case filepath.IsAbs(f.getenv("XDG_CONFIG_HOME")):
		return f.below("XDG_CONFIG_HOME", "ringlet/admin-key")
	case f.goos == "windows":
		return f.below("AppData", "ringlet/admin-key")
	case f.goos == "darwin":
		return f.below("HOME", "Library/Application Support/ringlet/admin-key")
	default:
		return f.below("HOME", ".config/ringlet/admin-key")
	}
}

func (f folders) below(name, path string) (string, error) {
	base := f.getenv(name)
	if base == "" {
		return "", errors.New(name + " is not set")
	}
	return filepath.Join(base, filepath.FromSlash(path)), nil
}
