package browser

import (
	"strings"
	"testing"

	"ringlet/test/rig"
)

func TestStatisticsShowDestinationsOnceThereAreSeveral(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	long := s.shop + "/" + strings.Repeat("W", 500) + "/the-end"
	rules := []rig.Fields{{"when": rig.Fields{"language": []string{"de"}}, "longUrl": long}}
	s.link(rig.Fields{"longUrl": s.shop + "/a?x=&lt;b&gt;", "alias": "both", "rules": rules})
	s.link(rig.Fields{"longUrl": s.shop + "/a", "alias": "plain"})
	s.visit("plain")
	s.visit("both")
	s.visit("both")
	s.visit("both", "Accept-Language", "de")
	s.awaitClicks("links/both", 3)

	p := s.signedIn(rig.AdminKey, "/-/links/plain")
	p.rows("Systems", 1)
	p.doesNotSay("Destinations")
	for path, first := range map[string]string{"/-/links/both": "/a?x=&lt;b&gt;", "/-/": "/a"} {
		p.open(path)
		rows := p.rows("Destinations", 2)
		rig.Check(t, contains(rows[0], s.shop+first))
		rig.Check(t, contains(rows[1], "W/the-end"))
		p.audit("destinations at " + path)
	}
}
