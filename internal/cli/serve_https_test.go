package cli

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ringlet/test/certs"
	"ringlet/test/rig"
)

func TestServeTakesSeveralCertificates(t *testing.T) {
	t.Parallel()
	names := []string{"short.test", "go.test"}
	var files []string
	for _, name := range names {
		made, err := certs.Make(t.TempDir(), name, nil)
		rig.Check(t, err)
		files = append(files, made.ServerFile)
	}
	servesBoth := func(s server) {
		t.Helper()
		for _, name := range names {
			conn, err := tls.Dial("tcp", strings.TrimPrefix(s.url, "https://"), &tls.Config{ServerName: name, InsecureSkipVerify: true})
			rig.Check(t, err)
			rig.Check(t, conn.ConnectionState().PeerCertificates[0].VerifyHostname(name))
			rig.Check(t, conn.Close())
		}
		s.stop()
	}
	u := newUser(t)
	both := strings.Join(files, ",")
	s := u.with("RINGLET_TLS_CERT="+both, "RINGLET_TLS_KEY="+both).serve("--http-listen", "127.0.0.1:0", "--base-url", "https://short.test")
	contains(t, s.stderr.String(), "--server https://short.test")
	plain := regexp.MustCompile(`plain HTTP too" url=(\S+)`).FindStringSubmatch(s.stderr.String())[1]
	contains(t, u.fails(ExitFailure, "link", "list", "--server", plain), "use https://short.test", "crossed the network")
	servesBoth(s)

	withComma := filepath.Join(t.TempDir(), "a,b.pem")
	rig.Check(t, os.Rename(files[1], withComma))
	servesBoth(u.serve("--tls-cert", files[0], "--tls-key", files[0], "--tls-cert", withComma, "--tls-key", withComma))
	contains(t, u.fails(ExitUsage, "serve", "--tls-cert", files[0], "--tls-cert", withComma, "--tls-key", files[0]), "one key for each")
	contains(t, u.fails(ExitFailure, "serve", "--tls-cert", files[0], "--tls-key", withComma), files[0], withComma, "matching pair")
}
