package backup

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"ringlet/test/rig"
)

func TestAMoveIntoCassandraAndBackChangesNoAnswer(t *testing.T) {
	t.Parallel()
	stops := [moves]*rig.Node{onCassandra(t), onDisk(t)}
	s := tell(t, onDisk(t))
	issued := map[string]bool{}
	s.mint(issued)
	for move, next := range stops {
		t.Logf("move %d", move+1)
		old := s.n
		file := backUp(t, old)
		s.backedUp = time.Now()
		restore(t, file, next)
		s.compare(old, next)
		s.mint(issued) // these are in no backup
		rig.Check(t, old.Stop())

		s.n = next
		s.mint(issued)
		s.missFiles()
		s.useCredentials()
		s.repeatWrites()
		s.takeBack(move)
		s.followClicks(move)
	}
	s.open(visitor(s.n, mainHost, phone), "limited", http.StatusGone)
}

// mint makes links of both styles, and checks that their codes are new.
func (s *story) mint(issued map[string]bool) {
	var batch []rig.Fields
	for i := range 40 {
		batch = append(batch, rig.Fields{"longUrl": rig.NewURL(), "style": []string{"snowflake", "compact"}[i%2]})
	}
	links, err := s.n.Batch(batch)
	rig.Check(s.t, err)
	for _, l := range links {
		if issued[l.Code] {
			s.t.Errorf("the code %s was issued twice", l.Code)
		}
		issued[l.Code] = true
	}
}

// missFiles checks that jobs neither have nor offer the files that no backup has.
func (s *story) missFiles() {
	for _, id := range s.withFiles {
		var job struct{ HasFiles, HasResult bool }
		s.call(http.MethodGet, "jobs/"+id, nil, &job)
		if job.HasFiles || job.HasResult {
			s.t.Errorf("a restored job offers its files: %+v", job)
		}
		rig.Check(s.t, s.n.Call(http.MethodGet, "/api/v1/jobs/"+id+"/result", nil, nil, http.StatusGone))
	}
}

func (s *story) useCredentials() {
	nobody := rig.NewClient(s.n.URL, "")
	for client, status := range map[*rig.Client]int{
		rig.NewClient(s.n.URL, s.sender.Key):  http.StatusOK,
		rig.NewClient(s.n.URL, s.revoked.Key): http.StatusUnauthorized,
		nobody.With("Cookie", s.signedIn):     http.StatusOK,
		nobody.With("Cookie", s.signedOut):    http.StatusUnauthorized,
	} {
		rig.Check(s.t, client.Call(http.MethodGet, "/api/v1/links", nil, nil, status))
	}
	for try, opens := range map[string]bool{password: true, "sesame": false} {
		res, err := visitor(s.n, mainHost, desktop).Do(http.MethodPost, "/locked", url.Values{"password": {try}})
		if err != nil || (res.Header.Get("Location") == "https://example.com/locked") != opens {
			s.t.Errorf("the password %s gives %d, %v", try, res.Status, err)
		}
	}
}

func codesOf(links []rig.Link) (codes []string) {
	for _, l := range links {
		codes = append(codes, l.Code)
	}
	slices.Sort(codes)
	return codes
}

// repeatWrites checks that what was sent before the move makes no second links.
func (s *story) repeatWrites() {
	if again := s.sendBatch(); !slices.Equal(codesOf(again), codesOf(s.retried)) {
		s.t.Errorf("the batch gave %v, and now gives %v", codesOf(s.retried), codesOf(again))
	}
	s.withFiles = append(s.withFiles, s.sendFile())
	if now := s.list("tag=" + campaign); !slices.Equal(codesOf(now), codesOf(s.sent)) {
		s.t.Errorf("after the file was run again, the campaign has %d links", len(now))
	}
	if bare := s.n.MustCreate(s.t, rig.Fields{"longUrl": "https://example.com/bare"}); bare.Code != s.codes[0] {
		s.t.Errorf("a bare URL had the code %s, and now has %s", s.codes[0], bare.Code)
	}
}

// takeBack undoes a delete and a mend from before the first move.
func (s *story) takeBack(move int) {
	deleted := fmt.Sprint("deleted", move)
	taking := rig.Fields{"longUrl": rig.NewURL(), "alias": deleted}
	if _, err := rig.NewClient(s.n.URL, s.sender.Key).Create(taking); rig.Status(err) != http.StatusConflict {
		s.t.Errorf("taking a deleted alias gives %v", err)
	}
	rig.Check(s.t, s.n.Restore(deleted, ""))
	rig.Check(s.t, s.n.Answers(deleted, http.StatusFound))

	s.await(s.n.StartJob(http.MethodPost, "/api/v1/jobs/"+s.mends[move]+"/undo", nil))
	rig.Check(s.t, s.n.Redirects(fmt.Sprint("mended", move), "https://example.com/wrong"))
}

// followClicks has one more recipient click, and checks who has not.
func (s *story) followClicks(move int) {
	person := visitor(s.n, mainHost, phone)
	late := s.sent[recipients-2-move].Code
	s.open(person, late, http.StatusFound)
	s.opened[late] = true
	want := slices.DeleteFunc(codesOf(s.sent), func(code string) bool { return s.opened[code] })
	rig.Eventually(s.t, func() error {
		if got := codesOf(s.list("clicked=false&tag=" + campaign)); !slices.Equal(got, want) {
			return fmt.Errorf("%v did not click; want %v", got, want)
		}
		return nil
	})
	s.open(person, "limited", http.StatusFound)
}
