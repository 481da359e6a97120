package compat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"ringlet/test/rig"
)

// recording is what a version answered, in order, when it opened its fixture.
type recording struct {
	At        time.Time  `json:"at"`
	Exchanges []exchange `json:"exchanges"`
}

// exchange is a request and its answer.
type exchange struct {
	Method string            `json:"method"`
	Host   string            `json:"host"`
	Path   string            `json:"path"`
	Header map[string]string `json:"header,omitzero"`
	Body   any               `json:"body,omitzero"`
	// Form, unless nil, is sent in Body's place.
	Form url.Values `json:"form,omitzero"`

	Status   int    `json:"status"`
	Location string `json:"location,omitzero"`
	// Answer is the JSON of a success. The words of an error are free to change.
	Answer any `json:"answer,omitzero"`
}

// send returns the exchange with a node's answer in it.
func (e exchange) send(n *rig.Node) (exchange, error) {
	client := rig.NewClient(e.Host, "").Via(func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(n.URL, "http://"))
	}, rig.Patience).With("Connection", "close")
	for name, value := range e.Header {
		client = client.With(name, value)
	}
	body := e.Body
	if e.Form != nil {
		body = e.Form
	}
	res, err := client.Do(e.Method, e.Path, body)
	e.Status = res.Status
	e.Location = res.Header.Get("Location")
	e.Answer = nil
	if err == nil && strings.HasPrefix(res.Header.Get("Content-Type"), "application/json") {
		err = json.Unmarshal(res.Body, &e.Answer)
	}
	return e, err
}

// forgeableCookie matches a session that is signed with a secret from the store. Whoever has
// the fixture could have made it, so it must be refused, whatever the recording says.
var forgeableCookie = regexp.MustCompile(`^ringlet_session=.*\.[\w-]{43}$`)

func (r *recording) replay(t *testing.T, n *rig.Node) {
	for _, want := range r.Exchanges {
		if forgeableCookie.MatchString(want.Header["Cookie"]) {
			want.Answer = map[string]any{"signedIn": false}
		}
		got, err := want.send(n)
		rig.Check(t, err)
		if got.Status != want.Status || got.Location != want.Location {
			err = fmt.Errorf("the answer is %d %q, and was %d %q", got.Status, got.Location, want.Status, want.Location)
		} else if want.Answer != nil {
			err = holds("answer", got.Answer, want.Answer)
		}
		if err != nil {
			t.Errorf("%s %s%s: %v", want.Method, want.Host, want.Path, err)
		}
	}
}

// holds compares two JSON values. Objects in got may have gained fields.
func holds(where string, got, want any) error {
	var errs []error
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			for name := range want {
				errs = append(errs, holds(where+"."+name, got[name], want[name]))
			}
			return errors.Join(errs...)
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				errs = append(errs, holds(fmt.Sprintf("%s[%d]", where, i), got[i], want[i]))
			}
			return errors.Join(errs...)
		}
	}
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("%s is %.200s, and was %.200s", where, fmt.Sprint(got), fmt.Sprint(want))
	}
	return nil
}
