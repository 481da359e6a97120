package clicks

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"ringlet/test/rig"
)

// The promised times.
const (
	spreadTime  = 2 * time.Second
	catchUpTime = 60 * time.Second
)

type key struct{ ID, Key string }

func (f *fleet) newKey(n *node, fields rig.Fields) (made key) {
	f.t.Helper()
	fields["name"] = "test"
	fields["workspace"] = unique("workspace")
	fields["scopes"] = []string{"read", "write"}
	rig.Check(f.t, n.Call(http.MethodPost, "/api/v1/keys", fields, &made, http.StatusCreated))
	return made
}

// on returns a client that uses the key on a node.
func (k key) on(n *node) *rig.Client { return n.With("Authorization", "Bearer "+k.Key) }

func (k key) works(n *node) error {
	return k.on(n).Call(http.MethodGet, "/api/v1/domains", nil, nil, http.StatusOK)
}

func (k key) refused(n *node) error {
	return k.on(n).Call(http.MethodGet, "/api/v1/domains", nil, nil, http.StatusUnauthorized)
}

func (k key) revoke(n *node) error {
	return n.Call(http.MethodDelete, "/api/v1/keys/"+k.ID, nil, nil, http.StatusNoContent)
}

// site is a destination host, with a link to it that every node has cached.
type site struct {
	host string
	link rig.Link
}

func (f *fleet) newSite() site {
	f.t.Helper()
	s := site{host: unique("site") + ".example"}
	s.link = f.create(f.us1, rig.Fields{"longUrl": "https://www." + s.host + "/page"})
	for _, n := range f.all {
		rig.Check(f.t, s.open(n))
	}
	return s
}

func (s site) block(n *node) error {
	return n.Call(http.MethodPost, "/api/v1/blocklist", rig.Fields{"hosts": []string{s.host}}, nil, http.StatusOK)
}

func (s site) open(n *node) error { return n.Redirects(s.link.Code, s.link.LongURL) }

func (s site) blocked(n *node) error {
	if err := n.Answers(s.link.Code, http.StatusGone); err != nil {
		return err
	}
	return n.Call(http.MethodPost, "/api/v1/links", rig.Fields{"longUrl": "https://" + s.host + "/new"}, nil, http.StatusUnprocessableEntity)
}

// redirectsOn opens a link under a domain's name, on the node's own address.
func redirectsOn(n *node, domain string, link rig.Link) error {
	request, err := http.NewRequest(http.MethodGet, n.URL+"/"+link.Code, nil)
	if err != nil {
		return err
	}
	request.Host, request.Close = domain, true
	answer, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if location := answer.Header.Get("Location"); location != link.LongURL {
		return fmt.Errorf("%s/%s answers %d %q", domain, link.Code, answer.StatusCode, location)
	}
	return nil
}

func TestSettingsReachEveryNode(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	// Each change is made in one region, and undone in the other.
	for _, way := range [][2]*node{{f.us1, f.eu}, {f.eu, f.us2}} {
		here, there := way[0], way[1]

		k := f.newKey(here, rig.Fields{})
		f.within(spreadTime, "a key made on "+here.name, f.all, k.works)
		rig.Check(t, k.revoke(there))
		rig.Check(t, k.refused(there))
		f.within(spreadTime, "its revocation on "+there.name, f.all, k.refused)

		s := f.newSite()
		rig.Check(t, s.block(here))
		rig.Check(t, s.blocked(here))
		f.within(spreadTime, "a host blocked on "+here.name, f.all, s.blocked)
		rig.Check(t, there.Call(http.MethodDelete, "/api/v1/blocklist/"+s.host, nil, nil, http.StatusNoContent))
		f.within(spreadTime, "its release on "+there.name, f.all, s.open)

		domain := unique("domain") + ".test"
		rig.Check(t, here.Call(http.MethodPost, "/api/v1/domains", rig.Fields{"name": domain}, nil, http.StatusCreated))
		link := f.create(here, rig.Fields{"domain": domain})
		f.within(spreadTime, "a domain added on "+here.name, f.all, func(n *node) error { return redirectsOn(n, domain, link) })
	}
}

func TestRegionLearnsWhatItMissed(t *testing.T) {
	f := newFleet(t)
	k := f.newKey(f.eu, rig.Fields{})
	s := f.newSite()
	c := newCrowd(f.create(f.eu, rig.Fields{}))
	f.within(spreadTime, "the key", f.all, k.works)
	c.admit(f.us1)
	rig.Check(t, c.click(100))

	restart := f.cassandra("eu").ShutDown(t)
	rig.Check(t, k.revoke(f.us1))
	rig.Check(t, s.block(f.us2))
	known := func(n *node) error { return errors.Join(k.refused(n), s.blocked(n)) }
	f.within(spreadTime, "a revocation and a block in the region that is left", []*node{f.us1, f.us2}, known)
	rig.Check(t, c.click(100))

	// The writers' own memory must play no part.
	rig.Check(t, errors.Join(f.us1.Stop(), f.us2.Stop()))
	restart()
	f.within(catchUpTime, "both in the region that is back", []*node{f.eu}, known)
	f.within(catchUpTime, "the clicks that it missed", []*node{f.eu}, c.shownBy)
	f.within(catchUpTime, "both in that region's own store", []*node{f.eu}, func(*node) error {
		us, usErr := f.storedSettings("us")
		eu, euErr := f.storedSettings("eu")
		if err := errors.Join(usErr, euErr); err != nil || len(us) > 0 && maps.Equal(us, eu) {
			return err
		}
		return fmt.Errorf("eu stores %v, and us %v", eu, us)
	})
}

// storedSettings reads one region's replica itself, since a node also asks the others.
func (f *fleet) storedSettings(region string) (map[[2]string]string, error) {
	session, err := f.cassandra(region).Session()
	if err != nil {
		return nil, err
	}
	defer session.Close()
	settings := map[[2]string]string{}
	rows := session.Query("SELECT registry, name, value FROM " + keyspace + ".registries").Iter()
	for registry, name, value := "", "", ""; rows.Scan(&registry, &name, &value); {
		// A key's last use is no setting, and no node copies it.
		if !strings.HasPrefix(registry, "stamps") && registry != "key-uses" {
			settings[[2]string{registry, name}] = value
		}
	}
	return settings, rows.Close()
}
