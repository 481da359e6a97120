package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// ErrKeyRefused is wrapped by the error for a key that the product does not take.
var ErrKeyRefused = errors.New("check the key")

const notAList = "something other than its links"

// refusal is an answer that does not have what was asked for.
type refusal struct {
	text   string
	status int
	// kind is the type of one of Shlink's problems.
	kind string
	// throttled is set for a rate limit that passes, and monthly for the one of Bitly's that lasts until the month ends.
	throttled, monthly bool
	// retryAfter is zero if the product named no time.
	retryAfter time.Duration
}

func (r *refusal) Error() string { return r.text }

// passing reports whether the same call may well succeed in a moment.
func (r *refusal) passing() bool {
	return r.status == http.StatusRequestTimeout || r.status >= 500 && r.status != http.StatusNotImplemented
}

// statusOf returns the status of a refusal that is about the call itself, and zero for a rate limit or any other error.
func statusOf(err error) int {
	if r, ok := errors.AsType[*refusal](err); ok && !r.throttled && !r.monthly {
		return r.status
	}
	return 0
}

// isTurnedDown reports whether the product will not serve a call, but may serve it in another form.
func isTurnedDown(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && !r.throttled && !r.monthly && !r.passing()
}

func (a *api) newRefusal(res *http.Response, body []byte) *refusal {
	var problem object
	_ = json.Unmarshal(body, &problem) // a web page gives no reason
	limit := res.Header.Get("X-Ratelimit-Reason")
	reason := cmp.Or(problem.text("detail"), problem.text("message"), problem.text("error"), limit)
	r := &refusal{status: res.StatusCode, kind: problem.text("type"), retryAfter: retryAfter(res.Header)}
	r.monthly = strings.Contains(reason, "USAGE_LIMIT") || strings.Contains(reason, "MONTHLY")
	r.throttled = !r.monthly && (r.status == http.StatusTooManyRequests || limit != "" || reason == "RATE_LIMIT_EXCEEDED")

	r.text = fmt.Sprintf("%s answered %d %s", a.Location, r.status, http.StatusText(r.status))
	if reason != "" {
		r.text += fmt.Sprintf(" (%.200q)", a.conceal(reason))
	}
	if r.retryAfter > 0 {
		r.text += fmt.Sprintf(", and asks for a pause of %s", r.retryAfter)
	}
	if to, err := res.Location(); err == nil {
		r.text += fmt.Sprintf(", and points to %.200q, where the key is not sent", a.conceal(to.Scheme+"://"+to.Host+to.Path))
	}
	return r
}

// retryAfter reads a time by the product's own clock.
func retryAfter(h http.Header) time.Duration {
	if seconds, err := strconv.ParseUint(h.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(h.Get("Retry-After"))
	if err != nil {
		return 0
	}
	now, _ := http.ParseTime(h.Get("Date"))
	return max(until.Sub(cmp.Or(now, time.Now())), 0)
}

// unexpected is for an answer of 200 that is not the API's.
func (a *api) unexpected(what string) *refusal {
	return &refusal{status: http.StatusOK, text: fmt.Sprintf("%s answered with %s", a.Location, what)}
}

// noAnswer is a failure of the network. Its text has no URL, which may hold the key.
type noAnswer struct {
	text  string
	cause error
}

func (n *noAnswer) Error() string { return n.text }

func (a *api) unreachable(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &noAnswer{fmt.Sprintf("%s did not answer within %s; --timeout allows more", a.Location, a.Timeout), err}
	}
	return &noAnswer{fmt.Sprintf("cannot reach %s: %s", a.Location, a.conceal(err.Error())), err}
}

// isHangUp reports whether a server took the connection, and then dropped it.
func isHangUp(err error) bool {
	n, ok := errors.AsType[*noAnswer](err)
	return ok && (errors.Is(n.cause, io.EOF) || errors.Is(n.cause, io.ErrUnexpectedEOF) || errors.Is(n.cause, syscall.ECONNRESET))
}

// conceal takes the key out of text that came from the product.
func (a *api) conceal(text string) string {
	if a.Key == "" {
		return text
	}
	return strings.NewReplacer(a.Key, "KEY", url.QueryEscape(a.Key), "KEY").Replace(text)
}

// explain adds what to do about the error that ended a reading.
func (a *api) explain(err error) error {
	r, ok := errors.AsType[*refusal](err)
	switch {
	case !ok:
		return err
	case r.monthly:
		return fmt.Errorf("%w: the plan's API calls for this month are used up. "+
			"They start again on the 1st; until then, import the CSV that Bitly exports, or move to a larger plan", err)
	case r.throttled:
		return fmt.Errorf("%w: that is its rate limit; try again later", err)
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden:
		return fmt.Errorf("%w; %w, which must be its %s", err, ErrKeyRefused, a.keyName)
	case r.passing():
		return err
	}
	return fmt.Errorf("%w; check that the URL is that of %s's API, such as %s", err, a.Product, a.example)
}
