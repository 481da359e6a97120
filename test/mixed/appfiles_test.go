package mixed

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ringlet/test/rig"
)

// testAppFiles has the release write a domain back, which it does without the fields that it does not know.
func testAppFiles(t *testing.T, older, newer node) {
	const path, root = "/api/v1/domains/short.test", "https://example.com/home"
	file := `{"applinks":{"details":[{"appIDs":["` + strings.Repeat("x", 120_000) + `"]}]}}`
	rig.Check(t, newer.Call(http.MethodPatch, path, rig.Fields{"appleAppSiteAssociation": json.RawMessage(file)}, nil, http.StatusOK))
	rig.Check(t, older.Call(http.MethodPatch, path, rig.Fields{"rootUrl": root}, nil, http.StatusOK))
	rig.Eventually(t, func() error {
		if _, location, err := newer.Visit(""); location != root {
			return errors.Join(err, fmt.Errorf("the root leads to %q", location))
		}
		return nil
	})
	answer, err := newer.Do(http.MethodGet, "/.well-known/apple-app-site-association", nil)
	rig.Check(t, err)
	if string(answer.Body) != file {
		t.Errorf("after the release's edit the file is %.100s", answer.Body)
	}
}
