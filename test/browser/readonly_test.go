package browser

import (
	"net/http"
	"testing"

	"ringlet/test/rig"
)

func TestTheAppSaysThatTheServerIsReadOnly(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	made := s.link(rig.Fields{"longUrl": s.shop})
	p := s.signedIn(rig.AdminKey, "/-/links/"+made.Code)
	p.click("Edit")
	p.fill("Title", "Sale")
	rig.Check(t, s.Call(http.MethodPut, "/api/v1/move", nil, nil, http.StatusOK))
	p.expect(http.StatusServiceUnavailable)
	p.click("Save changes")
	p.sees("so nothing was changed")
	p.open("/-/links")
	p.sees("You can look at everything, but not change it.")
}
