// Package source fetches the links of a running shortener through its API.
// It writes them as JSON Lines in the product's own words, which an import then reads like any export.
package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// Product is a shortener whose API can be read.
type Product string

// The products that can be read.
const (
	Shlink Product = "Shlink"
	YOURLS Product = "YOURLS"
	Kutt   Product = "Kutt"
	Bitly  Product = "Bitly"
)

// Products lists them all.
func Products() []Product { return []Product{Shlink, YOURLS, Kutt, Bitly} }

// dialect is what sets a product's API apart.
type dialect struct {
	// example is a URL at which the product might be, and keyName is what it calls its key.
	example, keyName string
	// apiPath matches the part of the API's path that a user may have given with the URL.
	apiPath *regexp.Regexp
	// keyHeader, unless empty, carries the key after keyPrefix.
	keyHeader, keyPrefix string
	// idMembers together tell one link from another, and urlMember has its short URL.
	idMembers []string
	urlMember string
	list      func(context.Context, *Fetch) error
	// complete is nil if the list has everything.
	complete func(context.Context, *Fetch) error
}

var dialects = map[Product]dialect{Shlink: shlink, YOURLS: yourls, Kutt: kutt, Bitly: bitly}

// ExampleURL returns a URL such as [Locate] wants.
func (p Product) ExampleURL() string { return dialects[p].example }

// KeyName returns the product's own word for its key.
func (p Product) KeyName() string { return dialects[p].keyName }

// Location is where a product runs.
type Location struct {
	Product Product
	// Key is the one that came with the URL, as it does in those that YOURLS shows.
	Key string

	// base has no query and no part of the API's path. Its user name and password are for a proxy.
	base url.URL
	// givenPath is the part that was taken off.
	givenPath string
}

// Locate reads a product's URL, with or without its scheme and the path of its API. Its errors do not quote the URL, which may hold a key.
func Locate(p Product, text string) (Location, error) {
	text = strings.TrimSpace(text)
	bare := !strings.Contains(text, "://")
	if bare {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return Location{}, fmt.Errorf("give the URL of %s, such as %s", p, p.ExampleURL())
	}
	addr, _ := netip.ParseAddr(u.Hostname())
	if bare && (addr.IsLoopback() || u.Hostname() == "localhost") {
		u.Scheme = "http"
	}
	path := strings.TrimRight(u.Path, "/")
	given := dialects[p].apiPath.FindString(path)
	base := url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: strings.TrimSuffix(path, given)}
	return Location{Product: p, Key: u.Query().Get("signature"), base: base, givenPath: given}, nil
}

// String names the product and its URL, without any secret.
func (l Location) String() string {
	l.base.User = nil
	return fmt.Sprintf("%s at %s", l.Product, &l.base)
}

// Options say how to read a product. All are needed, but YOURLS may be open to callers without a key.
type Options struct {
	Location
	UserAgent string
	// Timeout bounds the wait for each answer.
	Timeout time.Duration
	// Progress is told what is being read, and how many links of how many are done. The total is zero if it is not known.
	Progress func(what string, done, total int)
	// Waiting is told of a failure or a rate limit that is being waited out.
	Waiting func(error)
	// Warning is told of what the product will not give to this key.
	Warning func(error)
}

// object is a link as its product's API gives it.
type object map[string]json.RawMessage

// UnmarshalJSON leaves no object nil, so that a null in a list fails as a row does.
func (o *object) UnmarshalJSON(text []byte) error {
	*o = object{}
	if string(text) == "null" {
		return nil
	}
	return json.Unmarshal(text, (*map[string]json.RawMessage)(o))
}

// text returns a member that is a string, or "".
func (o object) text(name string) (text string) {
	_ = json.Unmarshal(o[name], &text) // anything else is no text
	return text
}

// Fetch is one reading of a product. It is not safe for concurrent use.
type Fetch struct {
	Options
	dialect
	api   *api
	links *spool
	// listedIn has the last pass over the list that each link was in.
	listedIn map[linkID]uint8
	gaps     []error
}

// List reads the product's list of links into a temporary file.
func List(ctx context.Context, opts Options) (*Fetch, error) {
	links, err := newSpool()
	if err != nil {
		return nil, err
	}
	d := dialects[opts.Product]
	f := &Fetch{Options: opts, dialect: d, api: newAPI(opts, d), links: links, listedIn: map[linkID]uint8{}}
	err = f.list(ctx, f)
	f.listedIn = nil
	if err == nil {
		err = f.links.finish()
	}
	if err != nil {
		_ = f.Close() // err matters more
		return nil, f.api.explain(err)
	}
	return f, nil
}

// Complete adds what takes a call for each link: Shlink's rules and Bitly's click totals.
func (f *Fetch) Complete(ctx context.Context) error {
	if f.complete == nil {
		return nil
	}
	return f.api.explain(f.complete(ctx, f))
}

// Incomplete says what the product has and did not give, so that another run is needed. It is nil if there is nothing.
func (f *Fetch) Incomplete() error { return errors.Join(f.gaps...) }

// Close drops the temporary file.
func (f *Fetch) Close() error {
	f.api.client.CloseIdleConnections()
	return f.links.file.Close()
}
