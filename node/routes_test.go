package node_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"ringlet/node"
	"ringlet/test/oidc"
)

// need is what a route asks of a caller in the workspace team.
type need string

const (
	nothing   need = "nothing"
	identity  need = "a key or a session"
	anyAccess need = "any access to the workspace"
	read      need = "read"
	write     need = "write"
	readWrite need = "read and write"
	admin     need = "admin"
	operator  need = "an operator"
)

// route is a request that succeeds for a caller who has what it needs. {N} is a number that names fresh things of team's.
type route struct {
	needs      need
	path, body string
	// theirs says that the path names a thing of team's. Otherwise another workspace's admin gets a harmless answer of their own.
	theirs bool
	// refusal is in the answer to a caller who has what it needs, if this server cannot do it.
	refusal string
}

// routes has every operation of the OpenAPI document, by its method and path.
var routes = map[string]route{
	"POST /api/v1/links":                {needs: write, body: `{"longUrl": "example.com/{N}"}`},
	"POST /api/v1/data/shorten":         {needs: write, body: `{"longUrl": "example.com/{N}"}`},
	"POST /api/urls/shorten":            {needs: write, body: `{"longUrl": "example.com/{N}"}`},
	"POST /api/v1/links/batch":          {needs: write, body: `{"links": [{"longUrl": "example.com"}]}`},
	"POST /api/v1/imports":              {needs: write, body: `{"links": [{"longUrl": "example.com", "code": "live{N}"}]}`},
	"POST /api/v1/imports/recipients":   {needs: write, path: "/api/v1/imports/recipients?tag=t", body: "url\nhttps://example.com/\n"},
	"GET /api/v1/imports/campaign":      {needs: write, theirs: true, path: "/api/v1/imports/campaign?tag=t{N}"},
	"GET /api/v1/links":                 {needs: read, path: "/api/v1/links?q=short.test/live{N}"},
	"GET /api/v1/links/{code}":          {needs: read, theirs: true},
	"PATCH /api/v1/links/{code}":        {needs: write, theirs: true, body: `{"disabled": true}`},
	"DELETE /api/v1/links/{code}":       {needs: write, theirs: true},
	"GET /api/v1/links/{code}/qr":       {needs: anyAccess, theirs: true},
	"GET /api/v1/links/{code}/stats":    {needs: read, theirs: true},
	"GET /api/v1/links/{code}/history":  {needs: read, theirs: true},
	"POST /api/v1/links/{code}/restore": {needs: write, theirs: true, path: "/api/v1/links/deleted{N}/restore", body: `{}`},
	"POST /api/v1/links/{code}/move":    {needs: operator, body: `{"workspace": "third"}`},
	"POST /api/v1/trials":               {needs: read, body: `{"edit": {"longUrl": "example.com"}}`},
	"GET /api/v1/stats":                 {needs: read},
	"GET /api/v1/tags/{tag}/clicks.csv": {needs: read},
	"GET /api/v1/tags":                  {needs: read},
	"GET /api/v1/tags/{tag}/stats":      {needs: read},
	"POST /api/v1/tags/{tag}/edit":      {needs: readWrite, body: `{"disabled": true}`},
	"POST /api/v1/tags/{tag}/move":      {needs: operator, body: `{"workspace": "third"}`},

	"PUT /api/v1/tags/{tag}/warm":    {needs: write, theirs: true},
	"GET /api/v1/tags/{tag}/warm":    {needs: anyAccess},
	"DELETE /api/v1/tags/{tag}/warm": {needs: write, theirs: true},

	"DELETE /api/v1/tags/{tag}/links": {needs: readWrite, theirs: true},
	"GET /api/v1/jobs":                {needs: anyAccess},
	"GET /api/v1/jobs/{id}":           {needs: read, theirs: true},
	"DELETE /api/v1/jobs/{id}":        {needs: readWrite, theirs: true},
	"POST /api/v1/jobs/{id}/undo":     {needs: readWrite, theirs: true},
	"GET /api/v1/jobs/{id}/result":    {needs: read, theirs: true},
	"GET /api/v1/jobs/{id}/problems":  {needs: read, theirs: true},
	"DELETE /api/v1/jobs/{id}/result": {needs: readWrite, theirs: true},
	"POST /api/v1/erasures":           {needs: admin, body: `{"ref": "nobody"}`},

	"GET /api/v1/audit":        {needs: admin},
	"GET /api/v1/audit.csv":    {needs: admin},
	"GET /api/v1/usage":        {needs: anyAccess},
	"GET /api/v1/keys":         {needs: admin},
	"POST /api/v1/keys":        {needs: admin, theirs: true, body: `{"name": "n", "scopes": ["read"], "workspace": "team"}`},
	"PATCH /api/v1/keys/{id}":  {needs: admin, theirs: true, body: `{"monthlyQuota": 5}`},
	"DELETE /api/v1/keys/{id}": {needs: admin, theirs: true},

	"GET /api/v1/webhooks":                 {needs: admin},
	"POST /api/v1/webhooks":                {needs: admin, body: `{"url": "http://localhost:1/", "events": ["link.restored"]}`},
	"GET /api/v1/webhooks/{id}":            {needs: admin, theirs: true},
	"PATCH /api/v1/webhooks/{id}":          {needs: admin, theirs: true, body: `{"events": ["link.restored"]}`},
	"DELETE /api/v1/webhooks/{id}":         {needs: admin, theirs: true},
	"POST /api/v1/webhooks/{id}/rotate":    {needs: admin, theirs: true},
	"POST /api/v1/webhooks/{id}/test":      {needs: admin, theirs: true},
	"GET /api/v1/webhooks/{id}/deliveries": {needs: admin, theirs: true},

	"GET /api/v1/webhooks/{id}/deliveries/{delivery}":         {needs: admin, theirs: true},
	"POST /api/v1/webhooks/{id}/deliveries/{delivery}/resend": {needs: admin, theirs: true},

	"GET /api/v1/workspaces":                         {needs: identity},
	"GET /api/v1/workspaces/{name}/members":          {needs: admin, theirs: true},
	"PUT /api/v1/workspaces/{name}/members/{who}":    {needs: admin, theirs: true, body: `{"role": "admin"}`},
	"DELETE /api/v1/workspaces/{name}/members/{who}": {needs: admin, theirs: true},

	"GET /api/v1/domains":                  {needs: anyAccess},
	"POST /api/v1/domains":                 {needs: operator, body: `{"name": "new{N}.test"}`},
	"PATCH /api/v1/domains/{name}":         {needs: operator, path: "/api/v1/domains/short.test", body: `{"notFoundMessage": "{N}"}`},
	"DELETE /api/v1/domains/{name}":        {needs: operator, path: "/api/v1/domains/d{N}.test"},
	"GET /api/v1/domains/{name}/probe":     {needs: operator, path: "/api/v1/domains/d{N}.test/probe"},
	"GET /api/v1/blocklist":                {needs: operator},
	"POST /api/v1/blocklist":               {needs: operator, body: `{"hosts": ["bad{N}.test"]}`},
	"DELETE /api/v1/blocklist/{host}":      {needs: operator},
	"GET /api/v1/backup":                   {needs: operator},
	"GET /api/v1/ring":                     {needs: admin},
	"GET /api/v1/ring/locate/{code}":       {needs: operator},
	"PUT /api/v1/ring/drained/{region}":    {needs: operator},
	"DELETE /api/v1/ring/drained/{region}": {needs: operator},

	"GET /api/v1/move":        {needs: operator},
	"PUT /api/v1/move":        {needs: operator},
	"DELETE /api/v1/move":     {needs: operator},
	"PUT /api/v1/move/target": {needs: operator, body: `{"url": "http://127.0.0.1:1"}`, refusal: "is not moving"},
	"POST /api/v1/clicks":     {needs: operator, body: `{"move": "1", "source": "0123456789abcdef"}`, refusal: "was not restored"},

	"POST /api/v1/domains/{name}/certificate/retry": {
		needs: operator, path: "/api/v1/domains/d{N}.test/certificate/retry", refusal: "orders no certificates",
	},

	"GET /api/session": {needs: nothing}, "DELETE /api/session": {needs: nothing},
	"POST /api/session": {needs: nothing, body: `{"key": "` + adminKey + `"}`},
	"GET /-/healthz":    {needs: nothing}, "GET /-/readyz": {needs: nothing}, "GET /-/region-health": {needs: nothing},
	"GET /{code}": {needs: nothing}, "GET /api/v1/{code}": {needs: nothing}, "GET /api/urls/{code}": {needs: nothing},
	"POST /{code}": {needs: nothing, body: "ringlet-form=1"},

	"POST /api/v1/imports/jobs":          {needs: write, body: `{}`},
	"POST /api/v1/imports/jobs/{id}/end": {needs: readWrite, theirs: true, body: `{}`, refusal: "is not an import"},
	"POST /api/v1/imports/verify":        {needs: read, body: `{"shortUrls": ["http://old.test/live{N}"]}`},

	"PUT /api/v1/imports/campaign/lock":    {needs: write, path: "/api/v1/imports/campaign/lock?tag=t{N}&holder=h"},
	"DELETE /api/v1/imports/campaign/lock": {needs: write, path: "/api/v1/imports/campaign/lock?tag=t{N}&holder=h"},
}

type caller struct {
	name    string
	headers []string
	has     []need
	// abroad marks an admin who acts in the workspace other.
	abroad bool
}

// private is in everything of team's that others must not see.
const private = "confidential"

func callers(t *testing.T, s *server, provider *oidc.Provider) []caller {
	withKey := func(workspace string, fields object, names ...string) key {
		fields["workspace"], fields["scopes"] = workspace, names
		return s.newKey(fields)
	}
	person := func(subject string, more ...string) []string {
		provider.Set(t, oidc.Account{Subject: subject, Email: subject + "@corp.test", Groups: []string{subject + "s"}})
		return append(s.signInAs(provider, subject), more...)
	}
	for _, member := range []string{
		"team viewer@corp.test viewer", "team group:editors editor", "team admin@corp.test admin", "team former@corp.test admin",
		"other foreigner@corp.test admin", "other both@corp.test admin", "team both@corp.test viewer", "third x@corp.test viewer",
		"default viewer@corp.test editor",
	} {
		fields := strings.Fields(member)
		s.setMember(fields[0], fields[1], fields[2]).is(200)
	}
	former := person("former")
	s.removeMember("team", "former@corp.test").is(204)
	expired, revoked := withKey("team", object{"ttl": "1m"}, "admin"), withKey("team", object{}, "admin")
	s.clock.advance(time.Minute)
	s.call(http.MethodDelete, keysPath+"/"+revoked.ID, nil).is(204)
	foreign := withKey("other", object{}, "admin")

	viewer := []need{identity, anyAccess, read}
	editor := []need{identity, anyAccess, read, write, readWrite}
	admins := append(slices.Clone(editor), admin)
	operators := append(slices.Clone(admins), operator)
	return []caller{
		{name: "a stranger"},
		{name: "an expired key", headers: expired.as()},
		{name: "a revoked key", headers: revoked.as()},
		{name: "a read key", headers: withKey("team", object{}, "read").as(), has: viewer},
		{name: "a write key", headers: withKey("team", object{}, "write").as(), has: []need{identity, anyAccess, write}},
		{name: "a read and write key", headers: withKey("team", object{}, "read", "write").as(in("team")...), has: editor},
		{name: "an admin key", headers: withKey("team", object{}, "admin").as(), has: admins},
		{name: "an operator's key", headers: withKey("default", object{}, "admin").as(in("team")...), has: operators},
		{name: "a key of default that names team", headers: withKey("default", object{}, "read", "write").as(in("team")...)},
		{name: "a foreign key that names team", headers: foreign.as(in("team")...)},
		{name: "a foreign key", headers: foreign.as(), has: admins, abroad: true},

		{name: "a person with no membership", headers: person("nobody"), has: []need{identity}},
		{name: "a former admin", headers: former, has: []need{identity}},
		{name: "a viewer who edits in default", headers: person("viewer", in("team")...), has: viewer},
		{name: "an editor by group", headers: person("editor"), has: editor},
		{name: "an admin", headers: person("admin"), has: admins},
		{name: "an operator by group", headers: person("operator", in("team")...), has: operators},
		{name: "a viewer who is an admin elsewhere", headers: person("both", in("team")...), has: viewer},
		{name: "the same, elsewhere", headers: person("both", in("other")...), has: admins, abroad: true},
		{name: "a foreign admin who names team", headers: person("foreigner", in("team")...)},
		{name: "a foreign admin", headers: person("foreigner"), has: admins, abroad: true},
	}
}

// prepare makes fresh things for a route to name, and returns what fills in its path and body.
func (s *server) prepare(operation string, number int) *strings.Replacer {
	n := fmt.Sprint(number)
	s.create(object{"longUrl": page + private, "alias": "live" + n, "tags": []string{"t" + n}}, in("team")...)
	var keyID, jobID, webhookID string
	deliveryID := "none"
	switch {
	case strings.Contains(operation, "/webhooks"):
		for _, old := range s.webhooks(in("team")...) {
			s.call(http.MethodDelete, old.path(), nil, in("team")...).is(204)
		}
		// This server allows no webhook on loopback, so nothing is sent.
		made := s.subscribe("http://localhost:1/"+private, []string{"link.restored"}, in("team")...)
		webhookID = made.ID
		deliveryID = decode[delivery](s.call(http.MethodPost, made.path()+"/test", nil, in("team")...).is(202)).ID
	case strings.Contains(operation, "/jobs/"):
		jobID = s.await(s.mend("t"+n, object{"longUrl": page + private + "/new"}, in("team")...), in("team")...).ID
	case operation == "DELETE /api/v1/tags/{tag}/warm":
		s.warm("t"+n, in("team")...).is(200)
	case strings.Contains(operation, "/restore"):
		s.create(object{"longUrl": page + private, "alias": "deleted" + n}, in("team")...)
		s.call(http.MethodDelete, linksPath+"/deleted"+n, nil, in("team")...).is(204)
	case strings.Contains(operation, "/keys") || strings.Contains(operation, "/audit"):
		keyID = decode[key](s.call(http.MethodPost, keysPath, object{"name": private, "scopes": scopes("read")}, in("team")...).is(201)).ID
	case strings.Contains(operation, "/members"):
		s.setMember("team", private+n+"@corp.test", "viewer").is(200)
	case strings.Contains(operation, "/domains"):
		s.call(http.MethodPost, "/api/v1/domains", object{"name": "d" + n + ".test"}).is(201)
	case strings.Contains(operation, "/blocklist"):
		s.call(http.MethodPost, "/api/v1/blocklist", object{"hosts": []string{"b" + n + ".test"}}).is(200)
	}
	return strings.NewReplacer("{N}", n, "{code}", "live"+n, "{tag}", "t"+n, "{id}", keyID+jobID+webhookID, "{name}", "team",
		"{delivery}", deliveryID, "{who}", private+n+"@corp.test", "{host}", "b"+n+".test", "{region}", "local")
}

// snapshot changes with anything that happens to team, or to the server.
func (s *server) snapshot() (text string) {
	for _, workspace := range []string{"team", "default"} {
		text += s.call(http.MethodGet, auditPath+"?limit=1", nil, in(workspace)...).is(200).body
	}
	return text + s.call(http.MethodGet, linksPath+"?limit=1", nil, in("team")...).is(200).body
}

func TestEveryRouteAgainstEveryCaller(t *testing.T) {
	t.Parallel()
	provider := oidc.Start(t)
	s := start(t, signInAt(provider), func(c *node.Config) {
		c.OIDC.Operators = []string{"group:operators"}
		c.FailedLoginRate = 0
	})
	everyone := callers(t, s, provider)
	document := decode[struct{ Paths map[string]map[string]any }](s.visit("api/openapi.json").is(200))
	number, known := 0, 0
	for path, methods := range document.Paths {
		for method := range methods {
			operation := strings.ToUpper(method) + " " + path
			r, listed := routes[operation]
			if !listed {
				t.Errorf("%s is not in the table: say who may call it", operation)
				continue
			}
			known++
			t.Run(operation, func(t *testing.T) { s.on(t).tryRoute(operation, r, everyone, &number) })
		}
	}
	equal(t, "routes of the table that exist", known, len(routes))
}

func (s *server) tryRoute(operation string, r route, everyone []caller, number *int) {
	method, path, _ := strings.Cut(operation, " ")
	var fill *strings.Replacer
	send := func(c caller) reply {
		return s.send(method, s.node.URL()+fill.Replace(cmp.Or(r.path, path)), fill.Replace(r.body), c.headers...)
	}
	fresh := func() {
		*number++
		fill = s.prepare(operation, *number)
	}
	fresh()
	if r.needs == nothing {
		if got := send(caller{headers: []string{"X-Ringlet-CSRF", "1"}}); got.status >= 400 {
			s.t.Errorf("a stranger gets %d: %s", got.status, got.body)
		}
		return
	}

	var allowed []caller
	before := s.snapshot()
	for _, c := range everyone {
		has := slices.Contains(c.has, r.needs)
		if has && !c.abroad {
			allowed = append(allowed, c)
			continue
		}
		got := send(c)
		refused := got.status == 401 || got.status == 403 || got.status == 404 && has
		if refused == (has && !r.theirs) || got.status >= 500 || strings.Contains(got.body, private) {
			s.t.Errorf("%s gets %d: %.300s", c.name, got.status, got.body)
		}
	}
	equal(s.t, "after those who may not", s.snapshot(), before)

	for _, c := range allowed {
		// The embedded store has no regions to drain, and a job of one link ends at once. Only these callers get far enough to hear that.
		got := send(c)
		if operation == "PUT /api/v1/move" {
			s.call(http.MethodDelete, path, nil).is(200)
		}
		foreseen := r.refusal != "" && strings.Contains(got.body, r.refusal)
		if got.status >= 300 && !foreseen && !strings.Contains(got.body, "no other region") && !strings.Contains(got.body, "has ended already") {
			s.t.Errorf("%s gets %d: %.300s", c.name, got.status, got.body)
		}
		if method != http.MethodGet {
			s.awaitJobs(in("team")...)
			fresh()
		}
	}
}
