// Package cdn tells a CDN to forget links that have changed.
package cdn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"ringlet/internal/link"
)

// AppendKey appends the surrogate key that a CDN files a link's answers under,
// however the link was spelled.
func AppendKey(b []byte, key link.Key) []byte {
	b = strconv.AppendUint(append(b, "ringlet-"...), uint64(key.Domain), 10)
	return link.AppendEscaped(append(b, '-'), key.Code, false)
}

// Purge describes the HTTP call that drops one link from a CDN. In URL, Headers
// and Body, {key}, {code} and {url} stand for the link's surrogate key, its code
// and its short URL. None of them needs escaping in a URL's path or in JSON.
type Purge struct {
	// URL turns purging on.
	URL string
	// Method is POST if empty.
	Method string
	// Headers is "Name: value" pairs, separated by semicolons.
	Headers string
	Body    string
}

var placeholder = regexp.MustCompile(`\{[A-Za-z]+\}`)

// Check refuses a call that cannot be made. Its errors do not repeat a secret.
func (p Purge) Check() error {
	if p.URL == "" {
		if p.Headers != "" || p.Body != "" {
			return errors.New("--cdn-purge-headers and --cdn-purge-body need --cdn-purge-url")
		}
		return nil
	}
	for _, name := range placeholder.FindAllString(p.URL+" "+p.Headers+" "+p.Body, -1) {
		if name != "{key}" && name != "{code}" && name != "{url}" {
			return fmt.Errorf("the --cdn-purge flags know {key}, {code} and {url}, but not %s", name)
		}
	}
	_, err := p.request(context.Background(), "https://short.example/code", link.Key{Code: "code"})
	return err
}

func (p Purge) request(ctx context.Context, shortURL string, key link.Key) (*http.Request, error) {
	fill := strings.NewReplacer("{key}", string(AppendKey(nil, key)), "{code}", key.Path(), "{url}", shortURL).Replace
	target, err := url.Parse(fill(p.URL))
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, errors.New("--cdn-purge-url must be an http:// or https:// URL")
	}
	req, err := http.NewRequestWithContext(ctx, strings.ToUpper(cmp.Or(p.Method, http.MethodPost)), target.String(), strings.NewReader(fill(p.Body)))
	if err != nil {
		return nil, fmt.Errorf("--cdn-purge-method %q is not an HTTP method", p.Method)
	}
	for pair := range strings.SplitSeq(fill(p.Headers), ";") {
		name, value, found := strings.Cut(pair, ":")
		switch name, value = strings.TrimSpace(name), strings.TrimSpace(value); {
		case name == "" && !found:
		case !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
			return nil, errors.New(`--cdn-purge-headers must be "Name: value" pairs, separated by semicolons`)
		case strings.EqualFold(name, "Host"):
			req.Host = value
		default:
			req.Header.Add(name, value)
		}
	}
	return req, nil
}
