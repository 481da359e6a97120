package source

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestShlinkRulesInEachVersion(t *testing.T) {
	t.Parallel()
	for version, calls := range map[float64]int{5: 3, 4.2: 5, 3.7: 1, 2.10: 1} {
		s := &standIn{codes: []string{"a", "rule 1", "b", "rule/2"}, version: version}
		r := s.read(t, Shlink)
		r.expect(t, s.codes)
		if version >= 4 {
			says(t, r.text, `[{"longUrl":"https://a.test/rule-of-rule 1"}]`, "rule-of-rule/2")
		}
		if got := s.callsTo("redirect-rules"); got != calls || strings.Count(r.text, `"redirectRules":[`) != 4 {
			t.Errorf("version %v: %d calls for rules, want %d, in\n%s", version, got, calls, r.text)
		}
	}
}

func TestShlinkRulesThatAreNotFound(t *testing.T) {
	t.Parallel()
	refuse := func(problem fields) reading {
		return (&standIn{codes: []string{"rule"}, before: func(w http.ResponseWriter, r *http.Request) bool {
			return strings.HasSuffix(r.URL.Path, "rules") && answer(w, http.StatusNotFound, problem)
		}}).read(t, Shlink)
	}
	refuse(fields{"type": "https://shlink.io/api/error/short-url-not-found"}).expect(t, nil)
	says(t, refuse(nil).incomplete, "the rules of https://s.test/rule are missing")
}

func TestYOURLS(t *testing.T) {
	t.Parallel()
	s := &standIn{codes: codes(2)}
	s.serve(t, YOURLS)
	r := read(t.Context(), t, YOURLS, s.url+"/yourls-api.php?signature="+url.QueryEscape(goodKey), "")
	r.expect(t, s.codes)
	if s.callsTo("s3cret") > 0 || strings.Contains(r.text, "192.0.2.1") {
		t.Errorf("the key is in a URL, or an address in the links: %q\n%s", s.calls, r.text)
	}

	old := &standIn{codes: codes(2), before: func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			return answer(w, http.StatusMethodNotAllowed, nil)
		}
		fmt.Fprint(w, "<br />\n<b>Deprecated</b>: in {main}<br />\n") // from here on, the status is 200
		return false
	}}
	old.read(t, YOURLS).expect(t, old.codes)
	says(t, read(t.Context(), t, YOURLS, old.url, "wrong").err, "403 Forbidden; check the key")
}

func TestKuttGivesEveryonesLinksOnlyToAnAdmin(t *testing.T) {
	t.Parallel()
	all := []string{"mine", "theirs"}
	r := (&standIn{codes: all, admin: true}).read(t, Kutt)
	r.expect(t, all)
	says(t, r.text, `"visit_count":"1204"`)
	if r.warnings != "" || strings.Contains(r.text, "ana@") {
		t.Errorf("got %q and %s", r.warnings, r.text)
	}
	(&standIn{codes: all, admin: true, version: 2}).read(t, Kutt).expect(t, all)

	r = (&standIn{codes: all}).read(t, Kutt)
	r.expect(t, all[:1])
	says(t, r.warnings, "only its account's links")
}

func TestBitlyGroups(t *testing.T) {
	t.Parallel()
	all := []string{"mine", "theirs"}
	s := &standIn{codes: all}
	r := s.read(t, Bitly)
	r.expect(t, all)
	says(t, r.text, `"total_clicks":1204`, `"expiration_at":null`)
	if got := read(t.Context(), t, Bitly, s.url+"/v4/groups/G2", goodKey).codes; !slices.Equal(got, all[1:]) {
		t.Errorf("the second group has %q", got)
	}

	r = (&standIn{codes: all, before: func(w http.ResponseWriter, r *http.Request) bool {
		return strings.Contains(r.URL.Path, "G1") && answer(w, http.StatusForbidden, fields{"message": "FORBIDDEN"})
	}}).read(t, Bitly)
	says(t, r.incomplete, `the group "Ours" are missing`)
	says(t, r.codes, "[theirs]")
}

func TestBitlyLimits(t *testing.T) {
	t.Parallel()
	// refuse answers in Bitly's place from the call for the second total on, a number of times.
	refuse := func(status int, message string, times int) (reading, int) {
		s := &standIn{codes: codes(3)}
		s.before = func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.Contains(r.URL.Path, "summary") || strings.Contains(r.URL.Path, "c00000") || times == 0 {
				return false
			}
			times--
			return answer(w, status, fields{"message": message})
		}
		r := s.read(t, Bitly)
		if r.err != nil || !slices.Equal(r.codes, s.codes) {
			t.Errorf("%s: got %q and %v", message, r.codes, r.err)
		}
		return r, s.callsTo("summary")
	}
	r, _ := refuse(http.StatusTooManyRequests, "RATE_LIMIT_EXCEEDED", 1)
	if strings.Count(r.text, "total_clicks") != 3 || r.incomplete != nil {
		t.Errorf("after a pause, got %v and %s", r.incomplete, r.text)
	}
	r, calls := refuse(http.StatusTooManyRequests, "API_USAGE_LIMIT_EXCEEDED", 9)
	says(t, r.incomplete, "totals of 2 of the 3 links are missing", "this month", "CSV")
	if calls != 2 {
		t.Errorf("%d calls for totals, though the month's are used up", calls)
	}
	r, _ = refuse(http.StatusPaymentRequired, "UPGRADE_REQUIRED", 9)
	r.expect(t, nil)
	says(t, r.warnings, "the plan does not include them")
	r, _ = refuse(http.StatusNotFound, "NOT_FOUND", 1)
	says(t, r.warnings, "totals of 1 of the 3 links")

	spent := &standIn{before: func(w http.ResponseWriter, _ *http.Request) bool {
		return answer(w, http.StatusTooManyRequests, fields{"message": "API_USAGE_LIMIT_EXCEEDED"})
	}}
	says(t, spent.read(t, Bitly).err, "start again on the 1st")
}
