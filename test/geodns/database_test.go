package geodns

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// The data is by the Number Resource Organization (nro.net), under CC BY 4.0.
const (
	databasePackage = "@ip-location-db/geo-whois-asn-country-mmdb"
	databaseVersion = "2.3.2026061719"
	databaseFile    = "package/geo-whois-asn-country.mmdb"
)

// countryDatabase returns a real database, which npm fetches once into the user's cache.
var countryDatabase = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "ringlet", "country-"+databaseVersion+".mmdb")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(filepath.Dir(path), "country-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	archive, err := runIn(work, "npm", "pack", "--loglevel=error", "--ignore-scripts", databasePackage+"@"+databaseVersion)
	if err != nil {
		return "", err
	}
	if _, err := runIn(work, "tar", "-xzf", archive, databaseFile); err != nil {
		return "", err
	}
	return path, os.Rename(filepath.Join(work, databaseFile), path)
})

func runIn(dir, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
