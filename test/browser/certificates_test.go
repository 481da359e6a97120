package browser

import (
	"net/http"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"ringlet/test/pebble"
	"ringlet/test/rig"
)

func TestADomainShowsWhyItHasNoCertificate(t *testing.T) {
	t.Parallel()
	authority := pebble.Start(t, 90*24*time.Hour)
	authority.Hide("go.test", true)
	s := &site{t: t, Node: binaries.Node(t, rig.Ringlet, append(authority.Flags(), "--base-url", "https://short.test")...)}
	s.TLS = authority.Client("short.test")
	rig.Check(t, s.Spawn())
	rig.Eventually(t, func() error {
		at, err := s.Serving()
		if err == nil {
			authority.Route([]string{at.URL}, nil)
		}
		return err
	})
	rig.Check(t, s.AwaitReady())
	s.post("domains", rig.Fields{"name": "go.test"}, http.StatusCreated)

	p := newTab(t, s.URL)
	p.send(proto.SecuritySetIgnoreCertificateErrors{Ignore: true})
	p.open("/-/domains")
	p.signIn(rig.AdminKey)
	p.sees("Issued", "Renews on", "Failed", "check of go.test did not reach this server", "Next try")
	p.audit("domains with certificates")
	authority.Hide("go.test", false)
	p.click("Try again now for go.test")
	// The page refreshes when it gets the focus, which spares the test its pause of 5 s.
	read[bool](p, `() => Boolean(setInterval(() => dispatchEvent(new Event("focus")), 500))`)
	p.doesNotSay("Failed", "Being ordered")
}
