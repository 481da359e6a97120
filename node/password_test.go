package node_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

const password = "open sesame"

func (s *server) hasPassword(code string) bool {
	s.t.Helper()
	return decode[struct{ HasPassword bool }](s.get(code).is(200)).HasPassword
}

func TestAPasswordIsSetAndNeverShown(t *testing.T) {
	t.Parallel()
	s := start(t)
	withPassword := object{"longUrl": page, "password": password}
	answers := []reply{
		s.post(object{"longUrl": page, "password": password, "alias": "a"}).is(201),
		s.call(http.MethodPost, batchPath, object{"links": []object{withPassword, withPassword}}).is(200),
		s.call(http.MethodPost, "/api/v1/imports", object{"links": []object{
			{"longUrl": page, "password": password, "code": "coded"}, {"longUrl": page, "password": password, "key": "keyed"},
		}}).is(200),
		s.edit(s.create(object{"longUrl": otherPage}).Code, object{"password": password}).is(200),
		s.edit("a", object{"password": password + " again"}).is(200),
		s.edit("a", object{"title": "Keeps it"}).is(200),
	}
	s.holds(6)
	for _, code := range s.list("") {
		equal(t, code+" has a password", s.hasPassword(code), true)
	}
	s.edit("a", object{"password": nil}).is(200)
	s.visit("a").leadsTo(page)

	for _, path := range []string{linksPath, linksPath + "/a/history", "/api/v1/audit"} {
		answers = append(answers, s.call(http.MethodGet, path, nil).is(200))
	}
	for _, value := range []string{`["sesame"]`, `{"sesame":1}`, `"sesame\n"`, `"` + strings.Repeat("sesame", 50) + `"`} {
		refusal := s.post(`{"longUrl":"a.test","password":` + value + `}`)
		refusal.refused(422, "password")
		answers = append(answers, refusal)
	}
	broken := s.post(`{"longUrl":"a.test","password":"\usesame"}`)
	broken.refused(400, "password")
	for _, answer := range append(answers, broken) {
		if strings.Contains(answer.body, "sesa") || strings.Contains(answer.body, "argon2") {
			t.Errorf("an answer gives the password away: %s", answer.body)
		}
	}
}

func TestARetryMustHaveTheSamePassword(t *testing.T) {
	t.Parallel()
	s := start(t)
	key := []string{"Idempotency-Key", "k"}
	first := s.create(object{"longUrl": page, "password": password}, key...)
	equal(t, "the retry's link", s.create(object{"longUrl": page, "password": password}, key...), first)
	s.post(object{"longUrl": page, "password": "another"}, key...).refused(422, "different body")
	s.post(object{"longUrl": page}, key...).refused(422, "different body")

	made := s.importRows([]object{{"longUrl": page, "key": "row", "password": password}}, false)[0]
	for _, again := range []string{password, "another"} {
		rerun := s.importRows([]object{{"longUrl": page, "key": "row", "password": again}}, false)[0]
		equal(t, "the rerun", rerun, result{Status: 200, Link: made.Link})
	}
	s.holds(2)
}

func TestABatchHasALimitOfDifferentPasswords(t *testing.T) {
	t.Parallel()
	s := start(t)
	var same, different []any
	for i := range 101 {
		same = append(same, object{"longUrl": page, "password": password})
		different = append(different, object{"longUrl": page, "password": fmt.Sprint(password, i)})
	}
	s.call(http.MethodPost, batchPath, object{"links": different}).refused(413, "100 different passwords")
	s.call(http.MethodPost, "/api/v1/imports", object{"links": different, "dryRun": true}).refused(413, "100 different passwords")
	s.holds(0)
	s.batch(same)
	s.holds(101)
}

func TestReuseRespectsGuards(t *testing.T) {
	t.Parallel()
	for name, value := range (object{"password": password, "maxClicks": 1}) {
		s := start(t)
		bare := object{"longUrl": page}
		open := s.create(bare)
		s.create(object{"longUrl": page, name: value})
		equal(t, "the bare URL's link", s.post(bare).link(200).Code, open.Code)
		s.edit(open.Code, object{name: value}).is(200)
		s.create(bare)

		s.importRows([]object{{"longUrl": page, "code": "open"}, {"longUrl": page, "key": "open"}}, false)
		guarded := []object{{"longUrl": page, "code": "open", name: value}, {"longUrl": page, "key": "open", name: value}}
		for _, dryRun := range []bool{true, false} {
			equal(t, "rows with "+name+" whose links are open", statusesOf(s.importRows(guarded, dryRun)), []int{409, 409})
		}
	}
}

func TestAWriteOnlyKeySeesThatItsPasswordIsSet(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"longUrl": page, "alias": "a"})
	k := s.newKey(object{"scopes": scopes("write")})
	got := decode[object](s.call(http.MethodPatch, linksPath+"/a", object{"password": password}, k.as()...).is(200))
	equal(t, "the answer", got, object{"code": "a", "shortUrl": baseURL + "/a", "domain": "short.test", "hasPassword": true})
}

func TestAWriteOnlyKeyLearnsNoDestination(t *testing.T) {
	t.Parallel()
	s := start(t)
	k := s.newKey(object{"scopes": scopes("write")})
	secret := "https://example.org/" + private
	s.create(object{"longUrl": secret, "alias": "a", "tags": []string{"c"}, "password": password})
	row := object{"longUrl": page, "code": "a", "existing": "keep", "campaign": []string{"c"}}
	kept := s.call(http.MethodPost, "/api/v1/imports", object{"links": []object{row}}, k.as()...).is(200)

	retry := append(k.as(), "Idempotency-Key", "k")
	code := s.create(object{"longUrl": page}, k.as()...).Code
	s.post(object{"longUrl": page}, retry...).is(200)
	s.edit(code, object{"longUrl": secret, "password": password}).is(200)
	retried := s.post(object{"longUrl": page}, retry...).is(200)

	for _, answer := range []reply{kept, retried} {
		if strings.Contains(answer.body, secret) {
			t.Errorf("an answer gives the destination away: %s", answer.body)
		}
	}
}
