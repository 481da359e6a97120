package cluster

import (
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ringlet/client/wire"
	"ringlet/test/rig"
)

const (
	page = "https://example.com/page"
	// A link with a limit lets only people through.
	browser = "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0"
)

// A setting has a value to try, and what a visit with the query ?from=sms then gets.
type setting struct {
	value any
	// visit is a part of the answer's status, Location and Cache-Control, joined by spaces.
	visit string
	// needs are other fields, without which a visitor would not notice this one.
	needs rig.Fields
	// shownAs names the switch that stands for a secret. No export has the secret, so its link imports disabled.
	shownAs string
}

var settings = map[string]setting{
	"longUrl":      {value: "https://example.com/other", visit: "302 https://example.com/other "},
	"title":        {value: "Spring, \"sale\"", visit: "302 " + page + " "},
	"tags":         {value: []string{"sms", "eu"}, visit: "302 " + page + " "},
	"ref":          {value: "order-7", visit: "302 " + page + " "},
	"expiresAt":    {value: "2999-01-01T00:00:00Z", visit: "302 " + page + " "},
	"redirect":     {value: 307, visit: "307 " + page + " "},
	"disabled":     {value: true, visit: "410 "},
	"cdnTtl":       {value: "5m", visit: "s-maxage=300"},
	"startsAt":     {value: "2999-01-01T00:00:00Z", visit: "404 "},
	"fallbackUrl":  {value: "https://example.com/over", visit: "302 https://example.com/over ", needs: rig.Fields{"ttl": "1ms"}},
	"forwardQuery": {value: true, visit: "302 " + page + "?from=sms "},
	"rules": {
		value: []rig.Fields{{"when": rig.Fields{"query": rig.Fields{"from": "sms"}}, "longUrl": page + "/sms"}}, visit: "302 " + page + "/sms ",
	},
	"split": {
		value: []rig.Fields{{"longUrl": page + "/side/a", "weight": 7}, {"longUrl": page + "/side/b", "weight": 3}},
		visit: "302 " + page + "/side/",
	},
	"maxClicks": {value: 100, visit: "302 " + page + " "},
	"password":  {value: "open sesame", shownAs: "hasPassword", visit: "200 "},
}

// settingsOf returns the names of the settings that a request has.
func settingsOf[Request any]() (names []string) {
	// These choose a link's code, or spell another setting.
	others := []string{"", "alias", "style", "domain", "reuse", "replace", "ttl"}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Request]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !slices.Contains(others, name) {
			names = append(names, name)
		}
	}
	return names
}

func TestEverySettingSurvivesCreateEditAPeerHopExportAndImport(t *testing.T) {
	t.Parallel()
	for _, name := range slices.Concat(settingsOf[wire.NewLink](), settingsOf[wire.LinkEdit]()) {
		if _, known := settings[name]; !known {
			t.Fatalf("the setting %s is new: give it a value in this test", name)
		}
	}
	nodes := newRegionAlone(t).ring("ab", "--base-url", "https://short.test")
	home := nodes[0]
	fields := func(name string, more rig.Fields) rig.Fields {
		more[name] = settings[name].value
		maps.Copy(more, settings[name].needs)
		return more
	}

	settingOf := map[string]string{} // by code
	bare, err := home.Create(rig.Fields{"longUrl": page})
	rig.Check(t, err)
	for _, name := range settingsOf[wire.NewLink]() {
		made, err := home.Create(fields(name, rig.Fields{"longUrl": page}))
		rig.Check(t, err)
		if made.Code == bare.Code {
			t.Errorf("a create with %s got the link of the bare URL", name)
		}
		settingOf[made.Code] = name
	}
	for _, name := range settingsOf[wire.LinkEdit]() {
		made, err := home.Create(rig.Fields{"longUrl": page, "reuse": false})
		rig.Check(t, err)
		_, err = home.Edit(made.Code, fields(name, rig.Fields{}))
		rig.Check(t, err)
		settingOf[made.Code] = name
	}

	// No link is cached yet, so of the two nodes, the one that does not own it asks the other.
	hopped := growth(t, hops, nodes...)
	for _, n := range nodes {
		hasSettings(t, "node "+n.name, n.Node, settingOf, false)
	}
	// On a starved machine, a few calls may time out and go to the store.
	if hopped() < len(settingOf)/2 {
		t.Errorf("%d of %d links came from a peer", hopped(), len(settingOf))
	}

	for _, format := range []string{"jsonl", "csv"} {
		file := filepath.Join(t.TempDir(), "links."+format)
		_, err := home.Output("export", "--format", format, "--out", file)
		rig.Check(t, err)
		other := binaries.Node(t, rig.Ringlet, "--base-url", "https://short.test")
		rig.Check(t, other.Start())
		_, err = other.Output("import", file)
		rig.Check(t, err)
		hasSettings(t, "after an import of "+format, other, settingOf, true)
	}
}

// hasSettings checks that the API shows each link's setting, and that a visitor meets it.
func hasSettings(t *testing.T, where string, n *rig.Node, settingOf map[string]string, imported bool) {
	t.Helper()
	for code, name := range settingOf {
		want := settings[name]
		switch {
		case want.shownAs != "" && imported:
			name, want = "disabled", settings["disabled"]
		case want.shownAs != "":
			name, want.value = want.shownAs, true
		}
		var shown rig.Fields
		rig.Check(t, n.Call(http.MethodGet, "/api/v1/links/"+code, nil, &shown, http.StatusOK))
		if fmt.Sprint(shown[name]) != fmt.Sprint(want.value) {
			t.Errorf("%s: %s is %v, want %v", where, name, shown[name], want.value)
		}
		res, err := n.With("User-Agent", browser).Do(http.MethodGet, "/"+code+"?from=sms", nil)
		rig.Check(t, err)
		got := fmt.Sprintf("%d %s %s", res.Status, res.Header.Get("Location"), res.Header.Get("Cache-Control"))
		if !strings.Contains(got, want.visit) {
			t.Errorf("%s: with %s, a visit gets %q, want %q", where, name, got, want.visit)
		}
	}
}
