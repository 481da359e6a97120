package cli

import (
	"fmt"
	"log/slog"
	"os"
	"strings"

	"ringlet/internal/access"
	"ringlet/internal/client"
)

// firstStart gives a new store its admin key and tells the user what to do next.
type firstStart struct {
	env Env
	// asJSON keeps standard error all JSON, for a log collector.
	asJSON bool

	shown, saved bool
}

// newAdminKey is node.Config.NewAdminKey. A key that cannot be saved is still
// used, since a read-only home folder is usual in a container.
func (f *firstStart) newAdminKey() (string, error) {
	key := access.NewKey()
	path, err := userFolders(f.env).adminKeyFile()
	var kept string
	if err == nil {
		kept, err = keepKey(path, key)
	}
	f.shown, f.saved = true, err == nil

	var note string
	switch {
	case err != nil:
		note = fmt.Sprintf("Warning: the key could not be saved (%v). Copy it now: it is not shown again.", err)
	case kept != key:
		key = kept
		note = fmt.Sprintf("It was already saved in %s, so this store shares it.", path)
	default:
		note = fmt.Sprintf("It is not shown again. Commands on this machine find it in %s.", path)
	}
	if f.asJSON {
		// Not the node's logger, whose level could hide the only copy of the key.
		slog.New(slog.NewJSONHandler(f.env.Stderr, nil)).Warn("new admin key", "key", key, "saved", f.saved, "note", note)
	} else {
		fmt.Fprintf(f.env.Stderr, "\nWelcome to Ringlet. Your admin key is\n\n    %s\n\n%s\n", key, note)
	}
	return key, nil
}

// invocation returns how the user runs this program.
func invocation() string {
	if strings.Contains(os.Args[0], "go-build") {
		return "go run ./cmd/ringlet"
	}
	return os.Args[0]
}

// suggest prints a command that works against the server at url, if a key was just shown.
func (f *firstStart) suggest(url string) {
	if !f.shown || f.asJSON {
		return
	}
	command := invocation() + " link create https://example.com/a/long/page"
	if url != defaultServer {
		command += " --server " + url
	}
	if server, _ := client.ParseServer(url); !f.saved || !server.Loopback() {
		command += " --key KEY"
	}
	fmt.Fprintf(f.env.Stderr, "\nTo make your first link, run this in another terminal:\n\n    %s\n\n", command)
}
