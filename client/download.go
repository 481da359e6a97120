package client

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
)

// The media types of a [Download].
const (
	MediaTypeCSV      = "text/csv"
	MediaTypeWorkbook = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

// Download is a file of any length as it arrives. One that breaks off ends in an error, never in io.EOF.
// The client's timeout bounds each wait for more, and not the whole. The caller must close it.
type Download struct {
	MediaType string

	client   *Client
	response *http.Response
	// request has the caller's context, and cancel ends the one that was sent.
	request *http.Request
	cancel  context.CancelCauseFunc
}

// Read implements [io.Reader].
func (d *Download) Read(p []byte) (int, error) {
	defer d.limitWait()()
	n, err := d.response.Body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, d.client.noAnswer(d.request, err)
	}
	return n, err
}

// Close ends the download.
func (d *Download) Close() error {
	defer d.cancel(nil)
	return d.response.Body.Close()
}

// limitWait ends the download unless stop is called within the client's timeout.
func (d *Download) limitWait() (stop func() bool) {
	if d.client.http.Timeout == 0 {
		return func() bool { return false }
	}
	return time.AfterFunc(d.client.http.Timeout, func() { d.cancel(os.ErrDeadlineExceeded) }).Stop
}

// download begins to read a file of one of some media types. Retries apply until it has begun.
func (c *Client) download(ctx context.Context, path string, query params, mediaTypes ...string) (d *Download, err error) {
	r := request{method: http.MethodGet, path: path, query: query, accept: strings.Join(mediaTypes, ", ")}
	err = c.withRetries(ctx, r, func() error {
		req, err := c.newRequest(ctx, r)
		if err != nil {
			return err
		}
		d = &Download{client: c, request: req}
		return d.begin(mediaTypes)
	})
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (d *Download) begin(mediaTypes []string) (err error) {
	c := d.client
	ctx, cancel := context.WithCancelCause(d.request.Context())
	d.cancel = cancel
	defer d.limitWait()()
	unlimited := c.http
	unlimited.Timeout = 0
	d.response, err = unlimited.Do(d.request.WithContext(ctx)) //nolint:bodyclose // Close does
	if err != nil {
		cancel(nil)
		return c.noAnswer(d.request, err)
	}
	c.contact.reached.Store(true)
	d.MediaType, _, _ = mime.ParseMediaType(d.response.Header.Get("Content-Type"))
	if d.response.StatusCode == http.StatusOK && slices.Contains(mediaTypes, d.MediaType) {
		c.contact.answered.Store(true)
		return nil
	}
	defer d.Close()
	body, _ := io.ReadAll(io.LimitReader(d.response.Body, maxAnswer)) // the status says enough
	return c.badStatus(d.response, body)
}
