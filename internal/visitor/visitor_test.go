package visitor_test

import (
	"fmt"
	"log/slog"
	"net"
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
