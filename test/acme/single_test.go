package acme

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ringlet/client/wire"
	"ringlet/test/certs"
	"ringlet/test/pebble"
	"ringlet/test/rig"
)

func TestOnlyTheDomainsGetCertificates(t *testing.T) {
	t.Parallel()
	authority := pebble.Start(t, 90*day)
	own, err := certs.Make(t.TempDir(), "own.test", nil)
	rig.Check(t, err)
	n := describe(t, rig.Ringlet, authority,
		"--region-url", "https://eu.short.test", "--tls-cert", own.ServerFile, "--tls-key", own.ServerFile, "--log-level", "debug")
	n.serve()
	for _, name := range []string{"unknown.test", "www.short.test", "www.go.test", "eu.short.test", "go.test"} {
		if _, err := n.handshake(authority.Client(name)); err == nil {
			t.Errorf("%s has a certificate", name)
		}
		challenge := &tls.Config{ServerName: name, NextProtos: []string{"acme-tls/1"}, InsecureSkipVerify: true}
		if _, err := n.handshake(challenge); err == nil {
			t.Errorf("%s has a challenge", name)
		}
	}
	equal(t, "a challenge that is not open", n.visit(short, "/.well-known/acme-challenge/token"), http.StatusNotFound)

	n.add("own.test")
	n.add("go.test")
	n.await("own.test", wire.CertificateFromFile)
	issued := n.await("go.test", wire.CertificateIssued).Certificate
	first := n.leaf("go.test")
	equal(t, "the names in the certificate", strings.Join(first.DNSNames, " "), "go.test")
	equal(t, "the expiry", issued.ExpiresAt, first.NotAfter)
	equal(t, "days left at the renewal", issued.ExpiresAt.Sub(issued.RenewsAt).Round(day), 30*day)
	n.MustCreate(t, rig.Fields{"longUrl": "https://example.test/", "alias": "sale", "domain": "go.test"})
	equal(t, "a visit", n.visit("go.test", "/sale"), http.StatusFound)
	equal(t, "issued certificates", n.Count(t, "ringlet_certificate_orders_total"), 2)
	expiry, err := n.Metric("ringlet_certificate_expiry_timestamp_seconds", `domain="go.test"`)
	rig.Check(t, err)
	equal(t, "the expiry's metric", int64(expiry), first.NotAfter.Unix())

	rig.Check(t, n.Stop())
	for line := range strings.Lines(n.Stderr()) {
		if strings.Contains(line, "PRIVATE") || !strings.HasPrefix(line, "{") {
			t.Errorf("the log has %s", line)
		}
	}
	n.serve()
	equal(t, "the certificate after a restart", n.leaf("go.test").Equal(first), true)
	n.add("later.test")
	n.leaf("later.test")
	equal(t, "the orders", authority.Orders(), "go.test later.test short.test")
	equal(t, "the accounts", authority.Accounts(), 1)
	files, err := filepath.Glob(filepath.Join(n.Home, "*"))
	rig.Check(t, err)
	equal(t, "what is in the home folder", strings.Join(files, " "), n.DataDir)
}

func TestRenewalComesBeforeExpiryButNotForARemovedDomain(t *testing.T) {
	t.Parallel()
	authority := pebble.Start(t, 90*day)
	n := describe(t, rig.Skewed, authority)
	n.serve()
	n.add("gone.test")
	n.add("broken.test")
	first, gone, broken := n.leaf(short), n.leaf("gone.test"), n.leaf("broken.test")
	n.remove("gone.test")
	unnamed, err := n.handshake(&tls.Config{InsecureSkipVerify: true})
	rig.Check(t, err)
	equal(t, "a client with no name gets the default domain's", unnamed.Equal(first), true)

	rig.Check(t, n.Stop())
	authority.Hide("broken.test", true)
	authority.Hold()
	n.Skew = 61 * day
	n.serve()
	renewed := n.leaf(short, first)
	equal(t, "the key is kept", string(renewed.RawSubjectPublicKeyInfo) == string(first.RawSubjectPublicKeyInfo), false)
	equal(t, "the expiry while renewal fails", n.await("broken.test", wire.CertificateFailed).Certificate.ExpiresAt, broken.NotAfter)
	equal(t, "the certificate while renewal fails", n.leaf("broken.test").Equal(broken), true)
	equal(t, "the removed domain's certificate", n.leaf("gone.test").Equal(gone), true)
	equal(t, "a visit to the removed domain", n.visit("gone.test", "/sale"), http.StatusGone)
	equal(t, "the orders", authority.Orders(), "broken.test broken.test gone.test short.test short.test")
}

func TestARecalledCertificateIsReplaced(t *testing.T) {
	t.Parallel()
	authority := pebble.Start(t, 90*day)
	n := describe(t, rig.Ringlet, authority)
	n.serve()
	first := n.leaf(short)
	rig.Check(t, n.Stop())
	rig.Check(t, authority.Recall(first))
	authority.Hold()
	n.spawn()
	rig.Check(t, n.AwaitReady())

	// The new one is checked through an edge, which gets it too.
	_, key, err := n.EdgeKey()
	rig.Check(t, err)
	edge := n.spawnEdge(key, "--origin-host", short, "--origin-ca", authority.RootFile)
	equal(t, "the edge has the first", edge.leaf(short).Equal(first), true)
	authority.Route([]string{edge.https}, nil)
	equal(t, "the edge has the new one", edge.leaf(short, first).Equal(n.leaf(short, first)), true)
}

func TestAFailureShowsItsReasonAndCanBeTriedAgain(t *testing.T) {
	t.Parallel()
	authority := pebble.Start(t, 90*day)
	authority.Hide("go.test", true)
	n := describe(t, rig.Ringlet, authority)
	n.serve()
	n.add("go.test")
	n.add(pebble.Blocked)
	failed := n.await("go.test", wire.CertificateFailed)
	contains(t, failed.Certificate.Reason, "check of go.test did not reach this server", "Could not resolve")
	equal(t, "the first pause", failed.Certificate.NextTryAt.Sub(failed.Certificate.FailedAt), 5*time.Minute)
	contains(t, n.await(pebble.Blocked, wire.CertificateUnsupported).Certificate.Reason, "issues no certificate for blocked.test")
	failing, err := n.Metric("ringlet_certificates", `state="failed"`)
	rig.Check(t, err)
	equal(t, "the failed certificates' metric", failing, 1)

	// A restart keeps the pause. This run has a certificate for its address, so that commands can call it.
	rig.Check(t, n.Stop())
	local, err := certs.Make(t.TempDir(), "localhost", []net.IP{net.IPv4(127, 0, 0, 1)})
	rig.Check(t, err)
	n.own = []string{"--tls-cert", local.ServerFile, "--tls-key", local.ServerFile}
	n.Env = []string{"SSL_CERT_FILE=" + local.CAFile}
	n.serve()
	list, err := n.ClientCommand("domain", "list").CombinedOutput()
	rig.Check(t, err)
	contains(t, string(list), "CERTIFICATE", "issued, expires 2", "failed, next try 2")
	contains(t, string(list), "go.test: The authority's check", "domain retry go.test")

	_, err = n.Output("domain", "retry", "go.test")
	contains(t, fmt.Sprint(err), "did not reach this server")
	again := n.await("go.test", wire.CertificateFailed).Certificate
	equal(t, "the second pause", again.NextTryAt.Sub(again.FailedAt), 30*time.Minute)

	authority.Hide("go.test", false)
	for range 2 {
		out, err := n.Output("domain", "retry", "go.test")
		rig.Check(t, err)
		contains(t, out, "issued, expires")
	}
	equal(t, "the ETag", n.await("go.test", wire.CertificateIssued).ETag, failed.ETag)
	equal(t, "the orders", authority.Orders(), "blocked.test go.test go.test go.test short.test")
	rig.Check(t, n.Call(http.MethodPost, "/api/v1/domains/unknown.test/certificate/retry", nil, nil, http.StatusNotFound))
}

func TestADomainThatIsAddedAgainIsTriedAgain(t *testing.T) {
	t.Parallel()
	authority := pebble.Start(t, 90*day)
	authority.Hide("go.test", true)
	n := describe(t, rig.Ringlet, authority)
	n.serve()
	n.add("go.test")
	n.await("go.test", wire.CertificateFailed)
	n.remove("go.test")
	authority.Hide("go.test", false)
	n.add("go.test")
	n.leaf("go.test")
}

func TestARestartTriesTheDefaultDomainAgain(t *testing.T) {
	t.Parallel()
	authority := pebble.Start(t, 90*day)
	authority.Hide(short, true)
	n := describe(t, rig.Skewed, authority)
	n.spawn()
	authority.Route([]string{n.https}, nil)
	n.awaitLog("check of short.test did not reach this server")
	rig.Check(t, n.Stop())

	authority.Hide(short, false)
	authority.Hold()
	n.Skew = time.Minute
	n.serve()
}

func TestAServerWorksWhileItsAuthorityIsDown(t *testing.T) {
	t.Parallel()
	authority := pebble.Start(t, 90*day)
	n := describe(t, rig.Ringlet, authority)
	n.serve()
	rig.Check(t, n.Stop())

	authority.SetDown(true)
	n.serve()
	n.add("go.test")
	contains(t, n.await("go.test", wire.CertificateFailed).Certificate.Reason, "503")
	authority.SetDown(false)
	n.leaf("go.test")
}

func TestAnUntrustedAuthorityIsExplained(t *testing.T) {
	t.Parallel()
	other, err := certs.Make(t.TempDir(), "other.test", nil)
	rig.Check(t, err)
	n := describe(t, rig.Ringlet, pebble.Start(t, 90*day), "--acme-ca", other.CAFile)
	n.spawn()
	n.awaitLog("Check --acme-directory and --acme-ca")
}

func TestBadFlagsAreRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	authority := pebble.Start(t, 90*day)
	for want, flags := range map[string][]string{
		"--acme needs an https:// --base-url": {"--base-url", "http://short.test"},
		"needs an https:// --base-url that":   {"--base-url", ""},
		"not for IP addresses":                {"--base-url", "https://127.0.0.1"},
		"need --acme":                         {"--acme=false"},
		"is not an email address":             {"--acme-email", "Ops <ops@corp.test>"},
		"must be an https:// URL":             {"--acme-directory", "127.0.0.1/dir"},
		"--acme-ca: ":                         {"--acme-ca", os.DevNull},
	} {
		n := describe(t, rig.Ringlet, authority, flags...)
		n.configure()
		rig.Check(t, n.Spawn())
		code, err := n.Wait()
		rig.Check(t, err)
		equal(t, "the exit code", code, 1)
		contains(t, n.Stderr(), want)
	}
}

func TestAMoveTakesTheCertificatesAlong(t *testing.T) {
	t.Parallel()
	authority := pebble.Start(t, 90*day)
	old := describe(t, rig.Skewed, authority)
	old.serve()
	first := old.leaf(short)
	rig.Check(t, old.Call(http.MethodPut, "/api/v1/move", nil, nil, http.StatusOK))
	rig.Check(t, old.Stop())
	old.Skew = 61 * day
	old.serve()
	backup, err := old.Do(http.MethodGet, "/api/v1/backup", nil)
	rig.Check(t, err)
	file := filepath.Join(t.TempDir(), "backup")
	rig.Check(t, os.WriteFile(file, backup.Body, 0o600))

	next := describe(t, rig.Ringlet, authority)
	rig.Check(t, next.Run("restore", file, "--data-dir", next.DataDir))
	next.serve()
	next.add("go.test")
	next.leaf("go.test")
	equal(t, "the new server has the certificate", next.leaf(short).Equal(first), true)
	equal(t, "the old server has it, though it is due", old.leaf(short).Equal(first), true)
	equal(t, "the orders", authority.Orders(), "go.test short.test")
	equal(t, "the accounts", authority.Accounts(), 1)
}
