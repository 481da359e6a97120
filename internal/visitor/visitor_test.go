package visitor_test

import (
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"testing"

	"github.com/valyala/fasthttp"

	"ringlet/internal/visitor"
	"ringlet/test/rig"
)

func TestOnlyATrustedProxyIsBelievedAboutAVisitor(t *testing.T) {
	proxies, err := visitor.NewProxies([]string{"10.0.0.0/8"}, slog.New(slog.DiscardHandler))
	rig.Check(t, err)
	trust := visitor.Sources{Proxies: proxies, CountryHeaders: []string{"X-Absent", "CF-IPCountry"}}
	for peer, want := range map[string]string{"10.0.0.1": "203.0.113.7 DE", "198.51.100.1": "198.51.100.1 "} {
		var request fasthttp.RequestCtx
		request.SetRemoteAddr(&net.TCPAddr{IP: net.ParseIP(peer)})
		request.Request.Header.Set("X-Forwarded-For", "192.0.2.1, 203.0.113.7, 10.0.0.2")
		request.Request.Header.Set("CF-IPCountry", "DE")
		v := visitor.New(&request, &trust)
		country := v.ClaimedCountry()
		if got := fmt.Sprintf("%s %s", v.Address(), country); got != want {
			t.Errorf("from %s: %q, want %q", peer, got, want)
		}
	}
}

func TestNothingIsKnownOfTheZeroVisitor(t *testing.T) {
	var v visitor.Visitor
	text := slices.Concat(v.ClaimedCountry(), v.Query(), v.Agent(), v.Referrer())
	if len(text) > 0 || v.Address().IsValid() || v.Automatic() {
		t.Errorf("%q from %v", text, v.Address())
	}
}

func TestTheLanguageIsTheFirstOfThoseWithTheHighestWeight(t *testing.T) {
	for accepted, want := range map[string]string{
		"": "", "de-AT": "de-AT", "de-AT,de;q=0.9,en;q=0.8": "de-AT", "en ; q=0.5 , fr": "fr", "en;q=0.45,fr;q=0.5,de;q=0.50": "fr",
		"en;q=1.0,fr": "en", "en;q=0.9,fr;Q=1": "fr", "en;q=0,fr;q=0.000": "", ",de": "de", "en;q=0.001,fr;q=0.01": "fr",
	} {
		var request fasthttp.RequestCtx
		request.Request.Header.Set("Accept-Language", accepted)
		if v := visitor.New(&request, nil); v.Language() != want {
			t.Errorf("%q gives %q, want %q", accepted, v.Language(), want)
		}
	}
}

// A visitor changes sides if this does.
func TestTheHashIsFrozen(t *testing.T) {
	v := visitor.Imagine(visitor.Facts{Address: netip.MustParseAddr("203.0.113.7")})
	if got := v.Hash(1); got != 0x50e42290c695b627 {
		t.Errorf("%#x", got)
	}
}
