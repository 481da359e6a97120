package node

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"ringlet/geo"
	"ringlet/internal/loglimit"
	"ringlet/internal/server/listener"
	"ringlet/internal/visitor"
	"ringlet/internal/visitor/useragent"
)

const minCacheSize = 16 << 10

// Serving has the settings that a node and an edge share.
type Serving struct {
	// Listen is the public address, for redirects and the API. Port 0 picks a free port.
	Listen string
	// InternalListen is the address of /metrics, pprof and the peers' calls. The
	// first two have no access control, so it must not be reachable from outside.
	InternalListen string
	// MaxConnections bounds the public connections; beyond it, idle ones are closed and
	// newcomers wait. Three quarters of the limit on open files bounds it too, also if it is zero.
	MaxConnections int
	// TLSCert and TLSKey are PEM files that turn on HTTPS. Both are read
	// again when they change; a broken pair leaves the last good one in use.
	TLSCert, TLSKey string
	// MoreTLS are further pairs. A client gets the one for the name that it asks for, or else the first of all.
	MoreTLS []KeyPair
	// HTTPListen is a second public address, which serves short links over plain HTTP and refuses keys. It needs HTTPS on Listen.
	HTTPListen string

	// UnknownCodeRate is how many unknown codes one address may try in a minute on this server, before it gets 429. Zero is no limit.
	UnknownCodeRate int
	// TrustedProxies are the addresses or CIDR networks whose X-Forwarded-For and
	// CountryHeaders are believed. All behind any other proxy are one client. The default is loopback.
	TrustedProxies []string
	// CountryHeaders name a visitor's country; the first that is present counts.
	CountryHeaders []string
	// GeoIP is an .mmdb file, read at the start, for visitors whose country no header names. It comes before the built-in data.
	GeoIP string

	// CacheSize bounds the link cache, in bytes. Too little sends redirects to the store.
	CacheSize int64
	// DrainDelay is how long a stopping server fails readiness yet still accepts
	// connections. Less than a load balancer needs to notice fails requests.
	DrainDelay time.Duration

	// Version is reported in metrics and in the OpenAPI document.
	Version string
	// Logger receives the logs, with repeated warnings and errors at a bounded rate. Nil discards them.
	Logger *slog.Logger
	// Now is the wall clock. Nil means time.Now.
	Now func() time.Time
}

func defaultServing() Serving {
	return Serving{
		Listen:          "127.0.0.1:8080",
		InternalListen:  "127.0.0.1:8081",
		MaxConnections:  20_000,
		UnknownCodeRate: 600,
		TrustedProxies:  []string{"127.0.0.0/8", "::1"},
		CountryHeaders:  []string{"CF-IPCountry", "CloudFront-Viewer-Country"},
		CacheSize:       256 << 20,
		Version:         "dev",
	}
}

// front is a [Serving] that has been checked, with the files that it names.
type front struct {
	*Serving
	// acme says that certificates come from elsewhere than files, too.
	acme         bool
	certificates *listener.Certificates
	proxies      *visitor.Proxies
	places       *geo.Database
}

// newFront completes cfg in place.
func newFront(cfg *Serving, acme bool) (f *front, err error) {
	f = &front{Serving: cfg, acme: acme}
	f.Logger = cmp.Or(f.Logger, slog.New(slog.DiscardHandler))
	// A line that counts clicks or names a file may be the only record of a loss.
	f.Logger = slog.New(loglimit.New(f.Logger.Handler(), "clicks", "file"))
	if f.Now == nil {
		f.Now = time.Now
	}
	switch {
	case f.CacheSize < minCacheSize:
		return nil, errors.New("--cache-size must be at least 16KiB, as in 256MiB")
	case f.MaxConnections < 0 || f.UnknownCodeRate < 0 || f.DrainDelay < 0:
		return nil, errors.New("--max-connections, --unknown-code-rate and --drain-delay must not be negative")
	}
	if f.proxies, err = visitor.NewProxies(f.TrustedProxies, f.Logger); err != nil {
		return nil, fmt.Errorf("--trusted-proxies: %w", err)
	}
	if f.GeoIP != "" {
		if f.places, err = geo.OpenDatabase(f.GeoIP); err != nil {
			return nil, fmt.Errorf("--geoip: %w", err)
		}
	}
	return f, f.loadCertificates()
}

func (f *front) sources() visitor.Sources {
	return visitor.Sources{Proxies: f.proxies, CountryHeaders: f.CountryHeaders, Places: f.places, Agents: useragent.NewCache()}
}
