package source

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"ringlet/internal/concurrency/retry"
)

const (
	maxAnswerBytes = 64 << 20
	maxRedirects   = 5
	// longestRateLimit is a little more than Bitly's hour.
	longestRateLimit = 65 * time.Minute
	// An outage is waited out for as long as the reading has taken so far, within these bounds: the more to lose, the more patience.
	shortestOutage, longestOutage = 20 * time.Second, 10 * time.Minute
)

// api makes the calls to a product, one at a time.
type api struct {
	Options
	dialect
	client *http.Client
	began  time.Time
	// reached is set once anything has answered. Until then, a failure to connect means a wrong URL.
	reached bool
}

func newAPI(opts Options, d dialect) *api {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	client := &http.Client{Transport: transport, Timeout: opts.Timeout, CheckRedirect: stayOnHost}
	return &api{Options: opts, dialect: d, client: client, began: time.Now()}
}

// stayOnHost follows a redirect only to the same host and port, or from there to HTTPS, since the key goes along.
func stayOnHost(next *http.Request, via []*http.Request) error {
	from, to := via[len(via)-1].URL, next.URL
	same := to.Scheme == from.Scheme && to.Port() == from.Port()
	secured := to.Scheme == "https" && to.Port() == "" && from.Port() == ""
	if len(via) > maxRedirects || !strings.EqualFold(to.Hostname(), from.Hostname()) || !same && !secured {
		return http.ErrUseLastResponse
	}
	return nil
}

// request is a GET, or a POST if it has a form. Its path is escaped, and starts at the product's base URL.
type request struct {
	path        string
	query, form url.Values
}

// call decodes the answer to a request, and waits out rate limits and passing failures.
func (a *api) call(ctx context.Context, r request, answer any) error {
	return retry.Policy{First: time.Second, Longest: time.Minute, Limit: longestRateLimit}.Do(ctx, func() error {
		err := a.callThroughOutage(ctx, r, answer)
		refused, ok := errors.AsType[*refusal](err)
		if !ok || !refused.throttled {
			return retry.Permanent(err)
		}
		if refused.retryAfter <= longestRateLimit {
			a.Waiting(err)
		}
		return &retry.Later{Err: err, After: refused.retryAfter}
	})
}

func (a *api) callThroughOutage(ctx context.Context, r request, answer any) error {
	patience := min(max(time.Since(a.began), shortestOutage), longestOutage)
	return retry.Policy{First: time.Second / 4, Longest: 15 * time.Second, Limit: patience}.Do(ctx, func() error {
		err := a.callOnce(ctx, r, answer)
		refused, isRefusal := errors.AsType[*refusal](err)
		switch {
		case err == nil, ctx.Err() != nil:
			return retry.Permanent(cmp.Or(ctx.Err(), err))
		case isRefusal && !refused.passing():
			return retry.Permanent(err)
		case isRefusal:
			a.Waiting(err)
			return &retry.Later{Err: err, After: refused.retryAfter}
		case !a.reached && !isHangUp(err):
			return retry.Permanent(err)
		}
		a.Waiting(err)
		return err
	})
}

func (a *api) callOnce(ctx context.Context, r request, answer any) error {
	req, err := a.newRequest(ctx, r)
	if err != nil {
		return a.unreachable(err)
	}
	res, err := a.client.Do(req)
	if err != nil {
		return a.unreachable(err)
	}
	defer res.Body.Close()
	a.reached = true
	body, err := io.ReadAll(io.LimitReader(res.Body, maxAnswerBytes+1))
	switch {
	case err != nil:
		return a.unreachable(err)
	case len(body) > maxAnswerBytes:
		return a.unexpected(fmt.Sprintf("more than %d MiB", maxAnswerBytes>>20))
	case res.StatusCode != http.StatusOK:
		return a.newRefusal(res, body)
	}
	return a.decode(body, answer)
}

func (a *api) newRequest(ctx context.Context, r request) (*http.Request, error) {
	method := http.MethodGet
	if r.form != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, a.base.String()+r.path, strings.NewReader(r.form.Encode()))
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = r.query.Encode()
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", a.UserAgent)
	if r.form != nil {
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if a.keyHeader != "" {
		req.Header.Set(a.keyHeader, a.keyPrefix+a.Key)
	}
	return req, nil
}

// decode passes over anything before the JSON, where PHP prints its notices.
func (a *api) decode(body []byte, answer any) error {
	body = bytes.TrimSpace(body)
	isJSON := bytes.HasPrefix(body, []byte("{"))
	start := 0
	if !isJSON {
		start = max(bytes.Index(body, []byte(`{"`)), 0)
	}
	err := json.Unmarshal(body[start:], answer)
	_, isBroken := errors.AsType[*json.SyntaxError](err)
	switch {
	case err == nil:
		return nil
	case len(body) == 0, isJSON && isBroken:
		return fmt.Errorf("the answer of %s is cut off", a.Location)
	case isBroken && body[0] == '<':
		return a.unexpected("a web page")
	}
	return a.unexpected(notAList)
}

// escapeSegments escapes a part of a path, but for its slashes.
func escapeSegments(text string) string { return strings.ReplaceAll(url.PathEscape(text), "%2F", "/") }
