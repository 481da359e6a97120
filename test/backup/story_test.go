package backup

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"ringlet/test/rig"
)

const (
	team       = "team"
	campaign   = "spring"
	recipients = 24
	password   = "Sésame"
	day        = 24 * time.Hour
	// moves is how often the story's server is moved. What can be done only once is there for each move.
	moves = 2

	desktop = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36"
	bot     = "Googlebot/2.1"
	phone   = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Safari/604.1"
)

// story stores one of everything through the API, and remembers what it takes to ask for it again.
type story struct {
	t *testing.T
	n *rig.Node

	sender, teamAdmin, revoked apiKey
	webhook                    struct{ ID string }
	// signedIn and signedOut are cookies.
	signedIn, signedOut string
	// codes has those of all links that are asked for, and tags and jobs likewise.
	codes, tags, jobs []string
	// withFiles has the jobs that have a recipient file or problems, and mends a job to undo after each move.
	withFiles, mends []string
	// sent has the campaign's links, and opened the codes of those that a person has clicked.
	sent   []rig.Link
	opened map[string]bool
	// retried is the first answer to a batch with an Idempotency-Key.
	retried []rig.Link
	// backedUp is when the last backup ended.
	backedUp time.Time
}

type apiKey struct{ ID, Key string }

// tell fills a node's store over three days, and leaves the node running.
func tell(t *testing.T, n *rig.Node) *story {
	s := &story{t: t, n: n, tags: []string{campaign, "kept", "sent"}, opened: map[string]bool{}}
	n.Skew = -3 * day
	rig.Check(t, n.Start())
	s.addSettings()
	s.addLinks()
	s.addCampaign()
	for round := range 3 {
		s.click(round)
		rig.Check(t, n.Stop())
		n.Skew += day
		rig.Check(t, n.Start())
	}
	s.signIn()
	s.changeLinks()
	s.runJobs()
	s.retried = s.sendBatch()
	for _, l := range s.retried {
		s.codes = append(s.codes, l.Code)
	}
	s.click(3)
	return s
}

func (s *story) call(method, route string, body, answer any) {
	s.t.Helper()
	rig.Check(s.t, s.n.Call(method, "/api/v1/"+route, body, answer, http.StatusOK, http.StatusCreated, http.StatusNoContent))
}

func (s *story) create(fields rig.Fields) {
	s.t.Helper()
	if fields["longUrl"] == nil {
		fields["longUrl"] = rig.NewURL()
	}
	s.codes = append(s.codes, s.n.MustCreate(s.t, fields).Code)
}

func (s *story) addSettings() {
	s.call(http.MethodPost, "keys", rig.Fields{
		"name": "sender", "workspace": team, "scopes": []string{"read", "write"}, "ratePerMinute": 600, "monthlyQuota": 1000,
	}, &s.sender)
	s.call(http.MethodPost, "keys", rig.Fields{"name": "leaked", "scopes": []string{"admin"}}, &s.revoked)
	s.call(http.MethodPost, "keys", rig.Fields{"name": "lead", "workspace": team, "scopes": []string{"admin"}}, &s.teamAdmin)
	s.call(http.MethodDelete, "keys/"+s.revoked.ID, nil, nil)
	for _, who := range []string{"ann@corp.test", "group:editors", "former@corp.test"} {
		s.call(http.MethodPut, "workspaces/"+team+"/members/"+who, rig.Fields{"role": "editor"}, nil)
	}
	s.call(http.MethodDelete, "workspaces/"+team+"/members/former@corp.test", nil, nil)
	s.call(http.MethodPost, "domains", rig.Fields{
		"name": secondHost, "rootUrl": "https://example.com/home", "notFoundUrl": "https://example.com/lost",
		"appleAppSiteAssociation": rig.Fields{"webcredentials": rig.Fields{"apps": []string{"ABCDE12345.com.example"}}},
	}, nil)
	s.call(http.MethodPatch, "domains/"+mainHost, rig.Fields{"notFoundMessage": "Ask the sender."}, nil)
	// The servers allow no webhook on loopback, so its deliveries wait in the store.
	s.call(http.MethodPost, "webhooks", rig.Fields{"url": "http://localhost:1/", "events": []string{"link.restored"}}, &s.webhook)
}

func (s *story) addLinks() {
	for _, fields := range []rig.Fields{
		{"longUrl": "https://example.com/bare"},
		{"style": "compact", "ref": "message-1"},
		{"alias": "Poster", "title": "Spring sale in Zürich", "tags": []string{"kept"}, "redirect": 307, "forwardQuery": true},
		{"alias": "Poster", "domain": secondHost, "redirect": 301},
		{"alias": "month", "ttl": "30d"},
		{"alias": "expired", "ttl": "1d", "tags": []string{"kept"}},
		{"alias": "fallen", "ttl": "1d", "fallbackUrl": "https://example.com/over"},
		{"alias": "early", "startsAt": "2200-01-01T00:00:00Z"},
		{"alias": "blocked", "longUrl": "https://www.bad.example/login"},
		{"alias": "locked", "longUrl": "https://example.com/locked", "password": password},
		{"alias": "limited", "maxClicks": 4 + moves},
		{
			"alias": "routed", "split": []rig.Fields{{"longUrl": rig.NewURL(), "weight": 2}, {"longUrl": rig.NewURL(), "weight": 1}},
			"rules": []rig.Fields{{"longUrl": rig.NewURL(), "when": rig.Fields{"os": []string{"ios"}}}},
		},
		{"alias": "edited", "title": "Draft", "tags": []string{"draft"}},
		{"alias": "moved", "tags": []string{"kept"}},
		{"alias": "erased", "ref": "forget-me", "tags": []string{"kept"}},
	} {
		s.create(fields)
	}
	for move := range moves {
		s.create(rig.Fields{"alias": fmt.Sprint("deleted", move), "tags": []string{"kept"}})
		tags := []string{fmt.Sprint("mend", move)}
		s.create(rig.Fields{"alias": fmt.Sprint("mended", move), "longUrl": "https://example.com/wrong", "tags": tags})
	}
	s.call(http.MethodPost, "imports", rig.Fields{"links": []rig.Fields{{
		"code": "café", "longUrl": rig.NewURL(), "createdAt": "2015-06-07T08:09:10Z", "importedClicks": 123456, "tags": []string{"kept"},
	}}}, nil)
	s.codes = append(s.codes, "café")
	s.call(http.MethodPost, "blocklist", rig.Fields{"hosts": []string{"bad.example", "lifted.example"}, "reason": "reported"}, nil)
	s.call(http.MethodDelete, "blocklist/lifted.example", nil, nil)
}

func (s *story) await(job rig.Job, err error) string {
	s.t.Helper()
	rig.Check(s.t, err)
	job, err = s.n.AwaitJob(job.ID, nil)
	if err != nil || job.State != "done" || job.Failed > 0 {
		s.t.Fatalf("a job ended as %+v, %v", job, err)
	}
	s.jobs = append(s.jobs, job.ID)
	return job.ID
}

// sendFile uploads the recipient file, and returns its job.
func (s *story) sendFile() string {
	var file strings.Builder
	file.WriteString("customer,url\n")
	for i := range recipients {
		fmt.Fprintf(&file, "c%d,https://example.com/offer?to=%d\n", i, i)
	}
	return s.await(s.n.Upload("refColumn=customer&tag="+campaign, strings.NewReader(file.String())))
}

func (s *story) list(query string) []rig.Link {
	s.t.Helper()
	var page struct{ Links []rig.Link }
	s.call(http.MethodGet, "links?limit=100&"+query, nil, &page)
	return page.Links
}

func (s *story) addCampaign() {
	s.withFiles = append(s.withFiles, s.sendFile())
	s.sent = s.list("tag=" + campaign)
	if len(s.sent) != recipients {
		s.t.Fatalf("the file made %d links", len(s.sent))
	}
	s.codes = append(s.codes, s.sent[0].Code, s.sent[3].Code, s.sent[recipients-1].Code)
}

// visitor returns a client that reaches a node under a host's name.
func visitor(n *rig.Node, host, agent string) *rig.Client {
	return rig.NewClient(host, "").With("User-Agent", agent).With("Connection", "close").Via(
		func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(n.URL, "http://"))
		}, rig.Patience)
}

// click has people open the first link of the campaign and three more, and a bot the last.
func (s *story) click(round int) {
	person := visitor(s.n, mainHost, []string{desktop, phone}[round%2]).
		With("CF-IPCountry", []string{"DE", "IN", "BR"}[round%3]).With("Referer", "https://news.example/today")
	codes := []string{"Poster", "routed", "limited", "edited", "moved", "erased", "deleted0", "expired"}
	for _, i := range []int{0, 3*round + 1, 3*round + 2, 3*round + 3} {
		codes = append(codes, s.sent[i].Code)
		s.opened[s.sent[i].Code] = true
	}
	for _, code := range codes {
		_, err := person.Do(http.MethodGet, "/"+code, nil)
		rig.Check(s.t, err)
	}
	s.open(visitor(s.n, mainHost, bot), s.sent[recipients-1].Code, http.StatusFound)
	s.open(visitor(s.n, secondHost, phone), "Poster", http.StatusMovedPermanently)
}

func (s *story) open(as *rig.Client, code string, status int) {
	s.t.Helper()
	rig.Check(s.t, as.Call(http.MethodGet, "/"+code, nil, nil, status))
}

func (s *story) signIn() {
	page := rig.NewClient(s.n.URL, "").With("X-Ringlet-CSRF", "1")
	for _, cookie := range []*string{&s.signedIn, &s.signedOut} {
		res, err := page.Do(http.MethodPost, "/api/session", rig.Fields{"key": s.sender.Key})
		rig.Check(s.t, err)
		*cookie, _, _ = strings.Cut(res.Header.Get("Set-Cookie"), ";")
	}
	rig.Check(s.t, page.With("Cookie", s.signedOut).Call(http.MethodDelete, "/api/session", nil, nil, http.StatusNoContent))
}

func (s *story) changeLinks() {
	s.call(http.MethodPatch, "links/edited", rig.Fields{"longUrl": rig.NewURL(), "title": "Final"}, nil)
	s.call(http.MethodPatch, "links/edited", rig.Fields{"tags": []string{"kept"}}, nil)
	s.call(http.MethodPost, "links/moved/move", rig.Fields{"workspace": team}, nil)
	for move := range moves {
		s.call(http.MethodDelete, fmt.Sprint("links/deleted", move), nil, nil)
	}
}

func (s *story) runJobs() {
	for move := range moves {
		tag := fmt.Sprint("mend", move)
		s.tags = append(s.tags, tag)
		s.mends = append(s.mends, s.await(s.n.Mend(tag, rig.Fields{"longUrl": "https://example.com/right"})))
	}
	s.await(s.n.StartJob(http.MethodPost, "/api/v1/erasures", rig.Fields{"ref": "forget-me"}))

	// An undo leaves a link that was edited since, and lists it as a problem.
	s.create(rig.Fields{"alias": "left", "tags": []string{"left"}})
	mend := s.await(s.n.Mend("left", rig.Fields{"longUrl": rig.NewURL()}))
	s.call(http.MethodPatch, "links/left", rig.Fields{"longUrl": rig.NewURL()}, nil)
	s.withFiles = append(s.withFiles, s.await(s.n.StartJob(http.MethodPost, "/api/v1/jobs/"+mend+"/undo", nil)))
}

// sendBatch sends the same request each time, as a sender does that has had no answer.
func (s *story) sendBatch() []rig.Link {
	s.t.Helper()
	links, err := rig.NewClient(s.n.URL, s.sender.Key).With("Idempotency-Key", "send-17").Batch([]rig.Fields{
		{"longUrl": "https://example.com/retried", "ref": "retried", "tags": []string{"sent"}},
		{"longUrl": "https://example.com/retried", "style": "compact", "tags": []string{"sent"}},
	})
	rig.Check(s.t, err)
	return links
}
