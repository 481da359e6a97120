// Package visitor says who is opening a link.
package visitor

import (
	"bytes"
	"net/netip"
	"unsafe"

	"github.com/valyala/fasthttp"

	"ringlet/geo"
	"ringlet/internal/visitor/useragent"
)

// Visitor is the sender of one request. Each fact is read from the request only when it is asked for, and the bytes
// that are returned point into the request. The zero Visitor is one of whom nothing is known.
type Visitor struct {
	Spelling
	Passed Passed

	request *fasthttp.RequestCtx
	sources *Sources
	// address and proxied are set once hasAddress is.
	address             netip.Addr
	proxied, hasAddress bool
	// These are kept once they have been asked for.
	hasCountry, hasLanguage bool
	country, language       string
	class                   *useragent.Class
}

// Passed says which of a link's guards the visitor has got through.
type Passed struct {
	Password, Limit bool
	// Form marks a visitor who did so by posting a form, and so counts as a person.
	Form bool
}

// Spelling says how a request's path differs from the code of the link that it leads to.
type Spelling struct {
	// GluedQuery is a query that a program added to the path without a proper "?".
	GluedQuery []byte
	// OtherCase marks an alias that was typed in another letter case.
	OtherCase bool
	// Preview marks a code that is followed by "+", which asks where the link leads.
	Preview bool
}

// Sources say where the facts about a visitor come from, and whose word is taken.
type Sources struct {
	Proxies *Proxies
	// CountryHeaders are those in which a proxy may name the visitor's country. The first with a value counts.
	CountryHeaders []string
	Places         *geo.Database
	Agents         *useragent.Cache
	// Edge is the server's name if it is an edge.
	Edge string
}

// New returns the visitor of a request. It is valid until the request has been answered.
func New(request *fasthttp.RequestCtx, sources *Sources) Visitor {
	return Visitor{request: request, sources: sources}
}

// Address returns the visitor's IP address, which is behind any trusted proxies.
func (v *Visitor) Address() netip.Addr {
	v.findAddress()
	return v.address
}

func (v *Visitor) findAddress() {
	if !v.hasAddress && v.request != nil {
		v.address, v.proxied = v.sources.Proxies.Client(v.request.RemoteAddr(), &v.request.Request.Header)
		v.hasAddress = true
	}
}

// ClaimedCountry returns the country code that a trusted proxy sent, unchecked, or nothing.
func (v *Visitor) ClaimedCountry() []byte {
	if relayed := v.Relayed(); relayed != nil {
		return relayed.Country
	}
	v.findAddress()
	if !v.proxied {
		return nil
	}
	for _, name := range v.sources.CountryHeaders {
		if country := v.request.Request.Header.Peek(name); len(country) > 0 {
			return country
		}
	}
	return nil
}

// Edge returns the name of the edge that the visitor came to, or "".
func (v *Visitor) Edge() string {
	if relayed := v.Relayed(); relayed != nil {
		return relayed.Edge
	}
	return v.sources.Edge
}

// Relayed returns nil unless an edge has passed the visit on.
func (v *Visitor) Relayed() *Relayed {
	if v.request == nil {
		return nil
	}
	return RelayedOf(v.request)
}

// Query returns the query as it was sent, without the "?".
func (v *Visitor) Query() []byte {
	if v.request == nil {
		return nil
	}
	return v.request.URI().QueryString()
}

// Agent returns the User-Agent header, which package useragent can classify.
func (v *Visitor) Agent() []byte { return v.header("User-Agent") }

// Referrer returns the Referer header.
func (v *Visitor) Referrer() []byte { return v.header("Referer") }

// Automatic reports whether a program made the request ahead of, or instead of, a person.
func (v *Visitor) Automatic() bool {
	if v.request != nil && (v.request.IsHead() || v.request.IsOptions()) {
		return true
	}
	// The standard header, and those of older Chrome, Safari and Firefox.
	for _, name := range [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"} {
		purpose := v.header(name)
		if bytes.HasPrefix(purpose, []byte("prefetch")) || bytes.HasPrefix(purpose, []byte("preview")) {
			return true
		}
	}
	return false
}

// InBrowser reports whether the User-Agent begins as a web browser's does. An app that fetches a link for a preview gives its own name.
func (v *Visitor) InBrowser() bool {
	agent := v.Agent()
	return bytes.HasPrefix(agent, []byte("Mozilla/")) || bytes.HasPrefix(agent, []byte("Opera/"))
}

// header takes a name in its canonical letter case.
func (v *Visitor) header(name string) []byte {
	if v.request == nil {
		return nil
	}
	return v.request.Request.Header.PeekCanonical(unsafe.Slice(unsafe.StringData(name), len(name)))
}
