package listener

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ringlet/test/rig"
)

// selfSigned describes a certificate, which a client tells from the others by its label.
type selfSigned struct {
	label, name  string
	rsa, expired bool
}

func (s selfSigned) write(t *testing.T, dir string) KeyPair {
	t.Helper()
	var key crypto.Signer
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if s.rsa {
		key, err = rsa.GenerateKey(rand.Reader, 2048)
	}
	rig.Check(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: s.label}, DNSNames: []string{s.name}, NotAfter: time.Now().Add(time.Hour)}
	if s.expired {
		template.NotAfter = time.Now().Add(-time.Hour)
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	rig.Check(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	rig.Check(t, err)
	pair := KeyPair{CertFile: filepath.Join(dir, s.label+".pem"), KeyFile: filepath.Join(dir, s.label+".key")}
	rig.Check(t, os.WriteFile(pair.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	rig.Check(t, os.WriteFile(pair.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))
	return pair
}

func serveCertificates(t *testing.T, dir string, source Source, all ...selfSigned) *Server {
	t.Helper()
	var pairs []KeyPair
	for _, each := range all {
		pairs = append(pairs, each.write(t, dir))
	}
	certificates, err := LoadCertificates(pairs, nil)
	rig.Check(t, err)
	return serve(t, port(t), Config{TLS: certificates.TLS(source)})
}

// shownTo returns the label of the certificate that a client gets, or the handshake's error.
func shownTo(s *Server, client *tls.Config) string {
	client.InsecureSkipVerify = true
	conn, err := tls.Dial("tcp", s.port.Addr().String(), client)
	if err != nil {
		return err.Error()
	}
	defer conn.Close()
	return conn.ConnectionState().PeerCertificates[0].Subject.CommonName
}

func expectShown(t *testing.T, s *Server, client *tls.Config, want string) {
	t.Helper()
	if got := shownTo(s, client); got != want {
		t.Errorf("a client of %q got %q, want %q", client.ServerName, got, want)
	}
}

func TestTheNameChoosesTheCertificate(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := serveCertificates(t, dir, nil,
		selfSigned{label: "first", name: "short.test"},
		selfSigned{label: "old", name: "old.brand.test", expired: true},
		selfSigned{label: "wildcard", name: "*.brand.test"},
		selfSigned{label: "exact", name: "go.brand.test"},
		selfSigned{label: "lapsed", name: "lapsed.test", expired: true},
		selfSigned{label: "ecdsa", name: "both.test"},
		selfSigned{label: "rsa", name: "both.test", rsa: true},
	)
	for name, want := range map[string]string{
		"short.test": "first", "": "first", "unknown.test": "first", "a.b.brand.test": "first",
		"any.brand.test": "wildcard", "GO.brand.test": "exact", "old.brand.test": "wildcard", "lapsed.test": "lapsed", "both.test": "ecdsa",
	} {
		expectShown(t, s, &tls.Config{ServerName: name}, want)
	}
	onlyRSA := []uint16{tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256}
	expectShown(t, s, &tls.Config{ServerName: "both.test", MaxVersion: tls.VersionTLS12, CipherSuites: onlyRSA}, "rsa")

	selfSigned{label: "lapsed", name: "new.test"}.write(t, dir)
	until(t, "a later file's new name is served", func() bool { return shownTo(s, &tls.Config{ServerName: "new.test"}) == "lapsed" })
}

func TestASourceServesWhatNoValidFileCovers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pair := selfSigned{label: "source", name: "*.test"}.write(t, dir)
	other, err := tls.LoadX509KeyPair(pair.CertFile, pair.KeyFile)
	rig.Check(t, err)
	source := func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		if hello.ServerName == "unknown.test" {
			return nil, errors.New("not a domain here")
		}
		return &other, nil
	}
	s := serveCertificates(t, dir, source,
		selfSigned{label: "first", name: "short.test"}, selfSigned{label: "lapsed", name: "lapsed.test", expired: true})
	for name, want := range map[string]string{
		"short.test": "first", "": "first", "unknown.test": "first", "go.test": "source", "lapsed.test": "source",
	} {
		expectShown(t, s, &tls.Config{ServerName: name}, want)
	}
	expectShown(t, s, &tls.Config{ServerName: "short.test", NextProtos: []string{challengeProtocol}}, "source")
	expectShown(t, serveCertificates(t, dir, source), &tls.Config{}, "source")
}

func TestPlainHTTPOnTheTLSPortIsExplained(t *testing.T) {
	t.Parallel()
	s := serveCertificates(t, t.TempDir(), nil, selfSigned{label: "first", name: "short.test"})
	for _, request := range []string{get, "PATCH /a HTTP/1.1\r\nContent-Length: 100000\r\n\r\n" + strings.Repeat("a", 100_000)} {
		if body, _ := dial(t, s, nil).send(request).expect(http.StatusBadRequest); !strings.Contains(body, "https://") {
			t.Errorf("the answer is %q", body)
		}
	}
}

func TestThePlainPortSharesTheLimitAndTheStop(t *testing.T) {
	t.Parallel()
	certificates, err := LoadCertificates([]KeyPair{selfSigned{label: "first", name: "short.test"}.write(t, t.TempDir())}, nil)
	rig.Check(t, err)
	plainPort := port(t)
	s := serve(t, port(t), Config{TLS: certificates.TLS(nil), PlainPort: plainPort, MaxConnections: 1})
	secure := dial(t, s, &tls.Config{InsecureSkipVerify: true})
	secureSays, _ := secure.send(get).expect(http.StatusOK)
	plain := dialPort(t, plainPort, nil)
	plainSays, _ := plain.send(get).expect(http.StatusOK)
	if secureSays != "true" || plainSays != "false" {
		t.Errorf("IsTLS is %s on the TLS port, and %s on the plain one", secureSays, plainSays)
	}
	secure.expectClosed()

	rig.Check(t, s.Shutdown(t.Context()))
	plain.expectClosed()
}
