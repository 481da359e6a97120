package cli

import (
	"net/http"
	"strings"
	"testing"

	"ringlet/client/wire"
)

const (
	asPerson = "User-Agent: Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0"
	asIPhone = "User-Agent: Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1"
)

// squeezed drops the spaces that align columns.
func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestRulesAndSidesAreTypedShownAndTried(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	const second = "device=tv language=de-AT network=10.0.0.0/8 query=a+b=c%26d&from=qr after=2020-01-01T00:00:00Z https://b.test/?x=1"
	short := u.ok("link", "create", "https://a.test/", "--alias", "app", "--tag", "t", "--rule", "OS=ios,android  https://a.test/store",
		"--rule", second, "--side", "3=https://a.test/a?x=1", "--side", "1%=https://a.test/b")
	if _, got := visit(t, short, asIPhone); got != "https://a.test/store" {
		t.Errorf("an iPhone goes to %q", got)
	}
	contains(t, squeezed(u.ok("link", "get", "app")), "Rules: 1. os=ios,android https://a.test/store 2. "+second,
		"Split: 75.0% (weight 3) https://a.test/a?x=1 25.0% (weight 1) https://a.test/b")

	try := func(args ...string) string { return squeezed(u.ok(append([]string{"link", "try", "app"}, args...)...)) }
	contains(t, try("--os", "ios"), "Status: active Destination: https://a.test/store Chosen by: rule 1")
	contains(t, try("--device", "tv", "--language", "de-AT", "--address", "10.1.1.1", "--query", "?from=qr&a%20b=c%26d"), "rule 2")
	contains(t, try("--country", "DE"), "75.0% https://a.test/a?x=1 25.0% https://a.test/b Chosen by: the split")
	contains(t, try("--country", "DE", "--rule", "country=de https://a.test/unsaved"), "https://a.test/unsaved")
	if result := decode[wire.TrialResult](t, try("--os", "android", "--json")); result.Rule == nil || *result.Rule != 0 {
		t.Errorf("got %+v", result)
	}

	u.ok("block", "add", "b.test")
	contains(t, u.ok("link", "get", "app"), "https://b.test/?x=1 (blocked")
	contains(t, u.ok("link", "list"), "https://a.test/ (2 rules, split in 2, 1 blocked)")
	contains(t, u.run(ExitOK, "link", "edit", "--tag", "t", "--url", "https://a.test/new").stderr, "elsewhere, in 1 of the newest 1 link")

	file := tempFile(t, "\ufeff"+`[{"when": {"country": ["fr"]}, "longUrl": "a.test/fr"}]`+"\r\n")
	lacks(t, u.ok("link", "edit", "app", "--rules", "@"+file, "--split", "none"), "Split")
	contains(t, squeezed(u.ok("link", "history", "app")), "Rules: from 1. os=ios,android https://a.test/store 2. device=tv",
		"to 1. country=FR https://a.test/fr", "25.0% (weight 1) https://a.test/b to -")
}

func TestABadRuleOrLimitIsRefusedBeforeAnythingIsSent(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.stub(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	for _, c := range [][3]string{
		{"--rule", "", "conditions and then a URL"},
		{"--rule", "os=ios ", "conditions and then a URL"},
		{"--rule", "os=ios network=10.0.0.0/8", "conditions and then a URL"},
		{"--rule", "https://a.test/", "conditions and then a URL"},
		{"--rule", "os=ios country= https://a.test/", "country has no value"},
		{"--rule", "os=ios, android https://a.test/", `"android" is no condition`},
		{"--rule", "contry=DE https://a.test/", `no condition "contry"`},
		{"--rule", "country=UK https://a.test/", "country: the code of the United Kingdom is GB"},
		{"--rule", "query=a=1&a=2 https://a.test/", "two values"},
		{"--rules", "", "or none"},
		{"--rules", "@" + tempFile(t, ""), "not JSON"},
		{"--rules", `[{"when":{"os":["ios"],"contry":["DE"]},"longUrl":"a.test"}]`, `no field "contry"`},
		{"--rules", `[{"when":{"os":"ios"}}]`, "/0/when/os"},
		{"--split", "[{", "not valid JSON"},
		{"--side", "https://a.test/?a=1", "70=https://"},
		{"--side", "70=", "70=https://"},
		{"--max-clicks", "", "or none"},
		{"--max-clicks", "0", "from 1"},
	} {
		contains(t, u.fails(ExitUsage, "link", "edit", "x", c[0], c[1]), c[2])
	}
	contains(t, u.fails(ExitUsage, "link", "edit", "x", "--rules", "none", "--rule", "os=ios a.test"), "not both")
	contains(t, u.fails(ExitUsage, "link", "edit", "--tag", "x", "--side", "1=a.test"), "only on one link")
}

func TestAnEditSaysThatASplitHidesTheDestination(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	u.ok("link", "create", "https://a.test/", "--alias", "ab", "--side", "1=https://a.test/", "--side", "1=https://b.test/")
	lacks(t, u.ok("link", "get", "ab"), "not used")
	contains(t, u.ok("link", "edit", "ab", "--url", "https://c.test/"), "https://c.test/ (not used while the link has a split)")
}
