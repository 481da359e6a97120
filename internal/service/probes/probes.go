// Package probes lets an operator find out what a request looks like once it has come through DNS and proxies, and
// a workspace what the visitors of its short URLs get.
//
// A probe's token is signed rather than stored, so every node of every region knows it at once. The token goes to
// whoever the domain leads to, who may be a stranger. So the answer is encrypted with a secret that only the operator
// gets: nobody else learns anything from it, and nobody but this Ringlet can write it.
package probes

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"strconv"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/link/shorturl"
	"ringlet/internal/service/access"
	"ringlet/internal/service/domains"
)

const (
	// Path comes before a token in a probe's URL. A CDN may drop a query or a header, but never a path.
	Path = "/-/probe/"
	// LongLocation is the query that asks for a Location header as long as the longest destination.
	LongLocation = "long-location"

	life = 10 * time.Minute
)

// Service issues probes, and recognises their tokens.
type Service struct {
	Domains   *domains.Set
	Redirects Redirects
	// Secret is the same on all nodes of all regions.
	Secret []byte
	Now    func() time.Time
}

// Issue returns a probe of a domain that is in use, or of its www. host.
func (s *Service) Issue(caller *access.Principal, name string) (*wire.Probe, error) {
	if err := caller.Require(access.Operator); err != nil {
		return nil, err
	}
	domain, err := s.Domains.Named(name)
	if err != nil || domain.Removed {
		return nil, link.Errorf(link.ErrNotFound, "%.100q is not one of this server's domains", name)
	}
	site := domain.URL
	if shorturl.ParseHost(name).Name == shorturl.WWW+shorturl.ParseHost(domain.Name).Name {
		site = strings.Replace(site, "://", "://"+shorturl.WWW, 1)
	}
	claims := strconv.FormatInt(s.Now().Add(life).Unix(), 10) + "-" + rand.Text()
	return &wire.Probe{
		Domain: domain.Name,
		URL:    site + Path + claims + "." + s.signature(claims),
		Secret: s.derive("answer", claims),
	}, nil
}

// Verify returns the secret of a token's answers, and whether the token is in force.
func (s *Service) Verify(token string) (secret []byte, ok bool) {
	claims, signature, _ := strings.Cut(token, ".")
	end, _, _ := strings.Cut(claims, "-")
	seconds, _ := strconv.ParseInt(end, 10, 64) // zero has passed
	if !s.Now().Before(time.Unix(seconds, 0)) || !hmac.Equal([]byte(signature), []byte(s.signature(claims))) {
		return nil, false
	}
	return s.derive("answer", claims), true
}

func (s *Service) signature(claims string) string {
	return base64.RawURLEncoding.EncodeToString(s.derive("token", claims))
}

func (s *Service) derive(purpose, claims string) []byte {
	mac := hmac.New(sha256.New, s.Secret)
	mac.Write([]byte("ringlet probe " + purpose + " " + claims))
	return mac.Sum(nil)
}
