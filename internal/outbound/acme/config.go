package acme

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"net/url"
	"strings"

	"github.com/caddyserver/certmagic"

	"ringlet/internal/outbound/tlsclient"
)

// DefaultDirectory is Let's Encrypt's.
const DefaultDirectory = certmagic.LetsEncryptProductionCA

// Config says which authority issues certificates.
type Config struct {
	// On turns ACME on, and agrees to the authority's terms of service.
	On bool
	// Email is the account's contact. Some authorities need one.
	Email string
	// Directory is the authority's URL. Empty means Let's Encrypt.
	Directory string
	// CAFile holds the authorities to trust when calling Directory, instead of the system's.
	CAFile string
}

func (c Config) directory() string { return cmp.Or(c.Directory, DefaultDirectory) }

// Check returns an error that names the flag to change. It reads CAFile, and does not call the authority.
func (c Config) Check() error {
	if !c.On {
		if c.Email != "" || c.CAFile != "" || c.directory() != DefaultDirectory {
			return errors.New("--acme-email, --acme-directory and --acme-ca need --acme")
		}
		return nil
	}
	if address, err := mail.ParseAddress(c.Email); c.Email != "" && (err != nil || address.Address != c.Email) {
		return fmt.Errorf("--acme-email %q is not an email address alone, such as ops@example.com", c.Email)
	}
	parsed, err := url.Parse(c.directory())
	if err == nil && parsed.User != nil {
		return errors.New("--acme-directory must have no user name or password")
	}
	if err != nil || parsed.Scheme != "https" || parsed.Hostname() == "" {
		return fmt.Errorf("--acme-directory %q must be an https:// URL, as in %s", c.Directory, DefaultDirectory)
	}
	_, err = c.roots()
	return err
}

// roots returns nil for the system's.
func (c Config) roots() (*x509.CertPool, error) {
	config, err := tlsclient.Files{Flag: "--acme", CA: c.CAFile}.Config(true)
	if err != nil {
		return nil, err
	}
	return config.RootCAs, nil
}

// Unsupported says why a name can have no certificate, or returns "". A private authority is left to judge internal names itself.
func (c Config) Unsupported(name string) string {
	switch {
	case name == "" || net.ParseIP(strings.Trim(name, "[]")) != nil:
		return "Certificates are ordered for names, not for IP addresses."
	case c.isPrivate():
		return ""
	case !strings.Contains(name, ".") || !certmagic.SubjectQualifiesForPublicCert(name):
		return name + " is not a name on the public internet, so no public authority issues a certificate for it."
	}
	return ""
}

func (c Config) isPrivate() bool {
	parsed, err := url.Parse(c.directory())
	return c.CAFile != "" || err == nil && certmagic.SubjectIsInternal(parsed.Hostname())
}
