package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"ringlet/client/wire"
)

// maxAnswer is well above the largest page of links without rules: 1,000 of 8 KiB, escaped.
const maxAnswer = 64 << 20

var errTooLarge = errors.New("the answer is larger than 64 MiB; ask for fewer items at a time")

type request struct {
	method string
	// path is already escaped.
	path string
	// query's empty parameters are not sent.
	query params
	// lists are the parameters that may repeat.
	lists          url.Values
	body           any
	idempotencyKey string
	ifMatch        string
	prefer         string
	// accept is the media type of an answer that is not JSON.
	accept string
	// repeatable marks a write that does no more, and answers the same, when it is sent again.
	repeatable bool
}

type params map[string]string

// with returns the request as its options change it.
func with[O ~func(*request)](r request, options []O) request {
	for _, option := range options {
		option(&r)
	}
	return r
}

// ifPositive returns the value of a parameter that is a limit.
func ifPositive(n int) string {
	if n > 0 {
		return strconv.Itoa(n)
	}
	return ""
}

// ifTrue returns the value of a parameter that is a switch.
func ifTrue(on bool) string {
	if on {
		return "true"
	}
	return ""
}

// fetch makes a request whose answer is a T.
func fetch[T any](ctx context.Context, c *Client, r request) (*T, error) {
	response, err := c.do(ctx, r)
	if err != nil {
		return nil, err
	}
	return decode[T](c, response)
}

func decode[T any](c *Client, response Response) (*T, error) {
	value := new(T)
	if json.Unmarshal(response.Body, value) != nil || !plausible(value) {
		return nil, c.notAPI(response.Status)
	}
	return value, nil
}

// plausible tells Ringlet's answer from other JSON, which decodes without error.
func plausible(answer any) bool {
	switch a := answer.(type) {
	case *wire.Link:
		return a.Code != "" && a.ShortURL != ""
	case *wire.LinkPage:
		return isList(a.Links)
	case *wire.BatchResults:
		return a.Results != nil
	case *wire.TrialResult:
		return a.State != ""
	case *wire.TagEdited:
		return a.Failed != nil
	case *wire.Job:
		return a.ID != "" && a.State != ""
	case *wire.Jobs:
		return isList(a.Jobs)
	case *wire.Stats:
		return a.Unit != ""
	case *wire.Key:
		return a.ID != "" && a.Scopes != nil
	case *wire.Keys:
		return isList(a.Keys)
	case *wire.Usage:
		return a.Key != "" && a.Month != ""
	case *wire.Domain:
		return a.Name != ""
	case *wire.Domains:
		return isList(a.Domains) && len(a.Domains) > 0
	case *wire.Probe:
		return a.URL != "" && a.Secret != nil
	case *wire.Blocks:
		return isList(a.Hosts)
	case *wire.History:
		return isList(a.Changes)
	case *wire.Events:
		return isList(a.Events)
	case *wire.Workspaces:
		return isList(a.Workspaces)
	case *wire.Member:
		return a.Who != "" && a.Role != ""
	case *wire.Members:
		return isList(a.Members)
	case *wire.Webhook:
		return a.ID != "" && a.Events != nil
	case *wire.Webhooks:
		return isList(a.Webhooks)
	case *wire.Delivery:
		return a.ID != "" && a.State != ""
	case *wire.Deliveries:
		return isList(a.Deliveries)
	case *wire.Overview:
		return a.Digest != "" && len(a.Regions) > 0
	case *wire.MoveStatus:
		return a.State != "" && a.Nodes != nil
	case *wire.ClicksLoaded:
		return a.Source != ""
	case *wire.Location:
		return a.Code != "" && a.Style != ""
	}
	return true
}

func isList[T any](items []*T) bool { return items != nil && !slices.Contains(items, nil) }

// send makes a request whose answer is 204.
func (c *Client) send(ctx context.Context, r request) error {
	response, err := c.do(ctx, r)
	if err == nil && response.Status != http.StatusNoContent {
		return c.notAPI(response.Status)
	}
	return err
}

// do makes a request, with retries if they apply, and returns an error unless the answer is a 2xx.
func (c *Client) do(ctx context.Context, r request) (response Response, err error) {
	err = c.withRetries(ctx, r, func() (err error) {
		response, err = c.doOnce(ctx, r)
		// A server that cannot be asked for a partial answer gives one unasked. Giving up could leave a tag half edited.
		if err != nil && err.Error() == "partial: unknown query parameter" {
			delete(r.query, "partial")
			response, err = c.doOnce(ctx, r)
		}
		return err
	})
	return response, err
}

// withRetries makes one attempt at a request, or more if retries apply.
func (c *Client) withRetries(ctx context.Context, r request, attempt func() error) error {
	safe := r.method == http.MethodGet || r.repeatable || r.idempotencyKey != ""
	if c.onRetry == nil || !safe {
		return attempt()
	}
	var last *Error
	err := Retry(ctx, c.onRetry, func() error {
		err := attempt()
		if failure, ok := errors.AsType[*Error](err); ok {
			failure.permanent = failure.permanent || !c.contact.answered.Load()
			failure.MaybeApplied = failure.MaybeApplied || last != nil && last.MaybeApplied
			last = failure
		}
		return err
	})
	if err != nil && last != nil && !errors.Is(err, last) {
		// The context ended between two attempts.
		err = &Error{MaybeApplied: last.MaybeApplied, message: err.Error(), wrapped: err, permanent: true}
	}
	return err
}

func (c *Client) doOnce(ctx context.Context, r request) (Response, error) {
	req, err := c.newRequest(ctx, r)
	if err != nil {
		return Response{}, err
	}
	raw, err := c.http.Do(req)
	if err != nil {
		return Response{}, c.noAnswer(req, err)
	}
	defer raw.Body.Close()
	c.contact.reached.Store(true)
	body, err := io.ReadAll(io.LimitReader(raw.Body, maxAnswer+1))
	switch {
	case err != nil:
		return Response{}, c.noAnswer(req, err)
	case len(body) > maxAnswer:
		message := fmt.Sprint(c.server, ": ", errTooLarge)
		return Response{}, &Error{Status: raw.StatusCode, message: message, wrapped: errTooLarge, permanent: true}
	case raw.StatusCode/100 != 2:
		return Response{}, c.badStatus(raw, body)
	}
	c.contact.answered.Store(true)
	response := Response{Status: raw.StatusCode, Header: raw.Header, Body: body}
	if c.onResponse != nil {
		c.onResponse(response)
	}
	return response, nil
}

func (c *Client) newRequest(ctx context.Context, r request) (*http.Request, error) {
	if !httpguts.ValidHeaderFieldValue(c.key + c.workspace + r.idempotencyKey + r.ifMatch) {
		return nil, &Error{message: "the key, the workspace, the idempotency key or the ETag has a control character", permanent: true}
	}
	var body bytes.Buffer
	if r.body != nil {
		encoder := json.NewEncoder(&body)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(r.body); err != nil {
			return nil, fmt.Errorf("encode the request: %w", err)
		}
	}
	path, query := r.target()
	req, err := http.NewRequestWithContext(ctx, r.method, c.server.String()+path, &body)
	if err != nil {
		return nil, fmt.Errorf("make the request: %w", err)
	}
	req.URL.RawQuery = query
	req.Header.Set("Accept", cmp.Or(r.accept, "application/json")+", application/problem+json")
	req.Header.Set("Authorization", "Bearer "+c.key)
	req.Header.Set("User-Agent", c.userAgent)
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	optional := params{
		"Idempotency-Key": r.idempotencyKey, "If-Match": r.ifMatch, wire.HeaderPrefer: r.prefer, wire.HeaderWorkspace: c.workspace,
	}
	for name, value := range optional {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	return req, nil
}

// target returns the request's path and query. A code, tag or member with / or \ in it goes
// in the query, because some proxies, such as Envoy Gateway, unescape those in a path.
func (r request) target() (path, query string) {
	values := url.Values{}
	maps.Copy(values, r.lists)
	for name, value := range r.query {
		if value != "" {
			values.Set(name, value)
		}
	}
	segments := strings.Split(r.path, "/")
	for i, segment := range segments {
		name, err := url.PathUnescape(segment)
		if err == nil && strings.ContainsAny(name, `/\`) {
			segments[i] = "-"
			values.Set("name", name)
		}
	}
	return strings.Join(segments, "/"), values.Encode()
}
