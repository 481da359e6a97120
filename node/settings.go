package node

import (
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"ringlet/idgen"
	"ringlet/internal/access"
	"ringlet/internal/listener"
)

const minCacheSize = 16 << 10

// settings is a Config that has been checked and completed.
type settings struct {
	Config
	style idgen.Style
	tls   *tls.Config
}

func newSettings(cfg Config) (s settings, err error) {
	s.Config = cfg
	s.Logger = orDiscard(s.Logger)
	if s.Now == nil {
		s.Now = time.Now
	}
	switch {
	case s.DataDir == "" && len(s.Cassandra.Hosts) == 0:
		return s, errors.New("--data-dir is empty: name the folder for the links")
	case s.CacheSize < minCacheSize:
		return s, errors.New("--cache-size must be at least 16KiB, as in 256MiB")
	case s.DefaultTTL < 0 || s.GoneFor < 0 || s.DrainDelay < 0:
		return s, errors.New("--default-ttl, --gone-for and --drain-delay must not be negative")
	case (s.TLSCert == "") != (s.TLSKey == ""):
		return s, errors.New("--tls-cert and --tls-key go together: give both or neither")
	}
	if s.style, err = idgen.ParseStyle(s.CodeStyle); err != nil {
		return s, fmt.Errorf("--code-style: %w", err)
	}
	if s.AdminKey != "" {
		if err := access.CheckKey(s.AdminKey); err != nil {
			return s, fmt.Errorf("--admin-key %w", err)
		}
	}
	if s.TLSCert != "" {
		s.tls, err = listener.NewTLS(s.TLSCert, s.TLSKey, s.Logger)
	}
	return s, err
}

func (s *settings) scheme() string {
	if s.tls != nil {
		return "https"
	}
	return "http"
}
