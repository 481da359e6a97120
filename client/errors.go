package client

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"ringlet/client/wire"
)

// Error is a failed call. Its message says what went wrong, and what to do about it.
type Error struct {
	// Status is zero if there was no answer.
	Status int
	// RetryAfter is the pause that the answer asked for, or zero.
	RetryAfter time.Duration
	// MaybeApplied marks a write that may have been made all the same: it got no answer, or a 5xx.
	MaybeApplied bool

	message string
	wrapped error
	// permanent marks a failure that is not worth waiting out, whatever its status.
	permanent bool
}

func (e *Error) Error() string { return e.message }

// Unwrap returns the [*wire.Problem] or the network's error, if there is one.
func (e *Error) Unwrap() error { return e.wrapped }

// notAPI explains an answer that Ringlet's API would not give.
func (c *Client) notAPI(status int) *Error {
	advice := "check that " + c.serverName + " is its public address"
	if status == http.StatusForbidden {
		advice = "check " + c.serverName + ", and that any proxy before it lets /api through"
	}
	message := fmt.Sprintf("%s answered %s, but not as Ringlet's API does; %s", c.server, statusLine(status), advice)
	return &Error{Status: status, message: message, permanent: true}
}

// badStatus explains an answer that is not a 2xx.
func (c *Client) badStatus(resp *http.Response, body []byte) *Error {
	seconds, _ := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 32) // zero if absent or a date
	e := &Error{Status: resp.StatusCode, RetryAfter: time.Duration(seconds) * time.Second}
	e.MaybeApplied = resp.Request.Method != http.MethodGet && e.Status >= http.StatusInternalServerError
	mediaType, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	switch {
	case mediaType == "application/problem+json":
		c.contact.answered.Store(true)
		e.readProblem(body)
	case e.Status/100 == 3:
		e.message = fmt.Sprintf("%s redirects to %q; set %s to the address that serves the API itself",
			c.server, resp.Header.Get("Location"), c.serverName)
	case e.Status >= http.StatusInternalServerError || e.Status == http.StatusTooManyRequests:
		e.message = fmt.Sprintf("%s answered %s; try again, or look at the logs of the server and of any proxy before it",
			c.server, statusLine(e.Status))
	default:
		return c.notAPI(e.Status)
	}
	return e
}

func (e *Error) readProblem(body []byte) {
	problem := new(wire.Problem)
	_ = json.Unmarshal(body, problem) // a broken document still has its status
	// The API's own 429 says when, in words that suit a minute or a month.
	saysWhen := e.Status == http.StatusTooManyRequests && problem.Detail != ""
	if problem.Reason == wire.ReasonReadOnly {
		// Nothing was done, and waiting does not help: the change belongs on the new server.
		e.MaybeApplied = false
		e.permanent = true
		saysWhen = true
	}
	problem.Status = e.Status
	problem.Detail = cmp.Or(problem.Detail, problem.Title, statusLine(e.Status))
	e.wrapped = problem
	e.message = problem.Detail
	if e.RetryAfter > 0 && !saysWhen {
		e.message += fmt.Sprintf(" (try again in %ds)", e.RetryAfter/time.Second)
	}
}

func statusLine(status int) string {
	return strings.TrimSpace(fmt.Sprintf("%d %s", status, http.StatusText(status)))
}

// noAnswer explains a request that got no complete answer.
func (c *Client) noAnswer(req *http.Request, err error) *Error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err // without the method and URL
	}
	interrupted := req.Context().Err() != nil
	// A server that has never been reached is more likely misnamed than away for a moment.
	if message := c.whyNotSent(err); message != "" && !interrupted {
		return &Error{message: message, wrapped: err, permanent: !c.contact.reached.Load()}
	}

	e := &Error{MaybeApplied: req.Method != http.MethodGet, wrapped: err, permanent: interrupted}
	next := "try again"
	if e.MaybeApplied {
		next = "the change may still have been made, so check before you try again"
	}
	switch {
	case interrupted:
		e.message = fmt.Sprintf("interrupted before %s answered; %s", c.server, next)
	case os.IsTimeout(err):
		e.message = fmt.Sprintf("%s did not answer in time (%s is %s); %s", c.server, c.timeoutName, c.http.Timeout, next)
	case req.URL.Scheme == "http":
		e.message = fmt.Sprintf("lost the connection to %s (%v); if it serves HTTPS, start %s with https://; otherwise %s",
			c.server, rootCause(err), c.serverName, next)
	default:
		e.message = fmt.Sprintf("lost the connection to %s (%v); %s", c.server, rootCause(err), next)
	}
	return e
}

// whyNotSent explains an error that came before the request could be sent, and returns "" for any other.
func (c *Client) whyNotSent(err error) string {
	var (
		dnsErr  *net.DNSError
		opErr   *net.OpError
		certErr *tls.CertificateVerificationError
	)
	switch {
	case errors.As(err, &dnsErr):
		return fmt.Sprintf("cannot find the host %s (%s); check %s", dnsErr.Name, dnsErr.Err, c.serverName)
	case errors.As(err, &certErr):
		return fmt.Sprintf("cannot trust the certificate of %s (%v); use a name that it covers, and add its issuer to the trusted certificates",
			c.server, certErr.Err)
	case errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Sprintf("%s does not speak HTTPS; start %s with http://", c.server, c.serverName)
	case !errors.As(err, &opErr):
		return ""
	case opErr.Op == "proxyconnect":
		return fmt.Sprintf("cannot connect to the proxy for %s (%v); check HTTPS_PROXY and HTTP_PROXY", c.server, rootCause(err))
	case opErr.Op == "dial" && c.server.Loopback():
		return fmt.Sprintf(`cannot connect to %s (%v); start a server with "ringlet serve", or name another with %s`,
			c.server, rootCause(err), c.serverName)
	case opErr.Op == "dial":
		return fmt.Sprintf("cannot connect to %s (%v); check %s, and that the server is running", c.server, rootCause(err), c.serverName)
	}
	return ""
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
