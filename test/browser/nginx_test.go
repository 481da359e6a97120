package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"ringlet/test/rig"
)

func TestSignInBehindNginxNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := newTab(t, s.URL)
	p.expect(http.StatusForbidden)
	openBehind := func(directives string) (origin string) {
		address := rig.Nginx(t, fmt.Sprintf("location / { proxy_pass %s; %s }", s.URL, directives))
		origin = "http://" + strings.Replace(address, "127.0.0.1", "short.test", 1)
		p.open(origin + "/-/")
		return origin
	}
	const passHost = "proxy_set_header Host $http_host;"

	origin := openBehind("")
	p.fill("API key", rig.AdminKey)
	p.press(input.Enter)
	p.sees("The browser is at "+origin, `Host "`+strings.TrimPrefix(s.URL, "http://"), passHost)
	p.doesNotSay("CSRF")

	origin = openBehind(passHost + "proxy_cookie_flags ~ secure;")
	p.fill("API key", rig.AdminKey)
	p.press(input.Enter)
	p.sees("The key is right", "At "+origin+" a browser drops a Secure cookie")

	openBehind(passHost)
	p.signIn(rig.AdminKey)
}
