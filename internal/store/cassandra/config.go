// Package cassandra keeps everything in Apache Cassandra, one datacenter to a
// region. It is the only package that knows the driver.
package cassandra

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/gocql/gocql"
)

// Access says where Cassandra is and how to get in.
type Access struct {
	// Hosts are HOST or HOST:PORT. Names are resolved again on each reconnect,
	// so they outlive a change of every address.
	Hosts    []string
	Keyspace string

	Username, Password string

	// TLS encrypts connections and verifies the servers. Each field below implies it.
	TLS bool
	// CAFile holds the authorities to trust, instead of the system's.
	CAFile string
	// CertFile and KeyFile are a client certificate.
	CertFile, KeyFile string
	// ServerName is the name in every server's certificate. If it is empty,
	// each certificate must hold its server's IP address.
	ServerName string
}

var keyspaceName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,47}$`)

func (a *Access) check() error {
	switch {
	case len(a.Hosts) == 0:
		return errors.New("--cassandra is empty: name one or more hosts")
	case !keyspaceName.MatchString(a.Keyspace):
		return fmt.Errorf("--keyspace %q must be up to 48 lower-case letters, digits and _, starting with a letter", a.Keyspace)
	case (a.Username == "") != (a.Password == ""):
		return errors.New("--cassandra-user and --cassandra-password go together: give both or neither")
	case (a.CertFile == "") != (a.KeyFile == ""):
		return errors.New("--cassandra-cert and --cassandra-key go together: give both or neither")
	}
	_, err := a.tlsConfig()
	return err
}

// tlsConfig reads the files anew, so a rebuilt session gets renewed ones. It is nil without TLS.
func (a *Access) tlsConfig() (*tls.Config, error) {
	if !a.TLS && a.CAFile == "" && a.CertFile == "" && a.ServerName == "" {
		return nil, nil
	}
	config := &tls.Config{ServerName: a.ServerName, MinVersion: tls.VersionTLS12}
	if a.CAFile != "" {
		authorities, err := os.ReadFile(a.CAFile)
		if err != nil {
			return nil, fmt.Errorf("--cassandra-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(strings.TrimPrefix(string(authorities), "\ufeff"))) {
			return nil, fmt.Errorf("--cassandra-ca: %s holds no PEM certificate", a.CAFile)
		}
	}
	if a.CertFile != "" {
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			pair, err := tls.LoadX509KeyPair(a.CertFile, a.KeyFile)
			return &pair, err
		}
		if _, err := config.GetClientCertificate(nil); err != nil {
			return nil, fmt.Errorf("--cassandra-cert and --cassandra-key: %w", err)
		}
	}
	return config, nil
}

func parseConsistency(name string) (gocql.Consistency, error) {
	switch strings.ReplaceAll(strings.ToUpper(name), "-", "_") {
	case "", "LOCAL_QUORUM":
		return gocql.LocalQuorum, nil
	case "QUORUM":
		return gocql.Quorum, nil
	case "EACH_QUORUM":
		return gocql.EachQuorum, nil
	case "ALL":
		return gocql.All, nil
	}
	return 0, fmt.Errorf("--write-consistency %q is not one of LOCAL_QUORUM, QUORUM, EACH_QUORUM and ALL", name)
}
