package mixed

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ringlet/client/wire"
	"ringlet/test/rig"
)

const elsewhere = "https://example.com/elsewhere"

var (
	// ruled sends a visitor with the tests' query elsewhere.
	ruled    = rig.Fields{"rules": []rig.Fields{{"when": rig.Fields{"query": rig.Fields{"from": "test"}}, "longUrl": elsewhere}}}
	rerouted = answer{status: http.StatusFound, location: elsewhere}
	page     = answer{status: http.StatusOK}
	refused  = answer{status: http.StatusServiceUnavailable}
)

// deciding has each setting that the release does not know, with what today's build answers a program.
var deciding = []struct {
	fields rig.Fields
	want   answer
}{
	{ruled, rerouted},
	{rig.Fields{"split": []rig.Fields{{"longUrl": elsewhere, "weight": 1}, {"longUrl": elsewhere, "weight": 2}}}, rerouted},
	{rig.Fields{"password": "open sesame"}, page},
	{rig.Fields{"maxClicks": 5}, page},
}

func TestDecidingSettingsWaitForTheLastReleaseWhichThenRefusesThem(t *testing.T) {
	older, newer := startCluster(t)
	t.Run("every way to write is held back", func(t *testing.T) { testHeldBack(t, newer) })
	t.Run("a frozen node still counts", func(t *testing.T) { testFrozen(t, older, newer) })

	// Nobody asks for such a setting while the release is away.
	rig.Check(t, older.Stop())
	rig.Eventually(t, func() error {
		if !strings.Contains(newer.Stderr(), "links can now be given rules") {
			return errors.New("the node has not noticed that the release has gone")
		}
		return nil
	})
	rig.Check(t, newer.Stop())
	rig.Check(t, older.Start())
	newer.join(t, older)

	t.Run("new links", func(t *testing.T) { testRefusesNewLinks(t, older, newer) })
	t.Run("cached links, by a peer's message", func(t *testing.T) {
		const droppedMetric = "ringlet_peer_changes_dropped_total"
		rig.Eventually(t, func() error {
			dropped := newer.Count(t, droppedMetric)
			testDropsItsCopies(t, older, newer)
			if newer.Count(t, droppedMetric) != dropped {
				return errors.New("the release did not take every message")
			}
			return nil
		})
	})
	t.Run("writes", func(t *testing.T) { testCannotOverwrite(t, older, newer) })

	// The release is told nothing by a node that does not gossip with it.
	apart := describe(t, "apart", newer.Env, newer.Flags[:slices.Index(newer.Flags, "--join")])
	rig.Check(t, apart.Start())
	t.Run("cached links, by the change log", func(t *testing.T) { testDropsItsCopies(t, older, apart) })
	t.Run("the largest record", func(t *testing.T) { testLargestRecord(t, apart, newer) })
}

func with(fields, more rig.Fields) rig.Fields {
	all := maps.Clone(fields)
	maps.Copy(all, more)
	return all
}

// heldBack returns an error unless a request is refused because of an older node, which the refusal names.
func (n node) heldBack(method, path string, body any, name string) error {
	var problem wire.Problem
	if err := n.Call(method, path, body, &problem, http.StatusConflict); err != nil {
		return err
	}
	if problem.Reason != "upgrade-pending" || !strings.Contains(problem.Detail, name) {
		return fmt.Errorf("%s %s: %+v does not name %q", method, path, problem, name)
	}
	return nil
}

func testHeldBack(t *testing.T, newer node) {
	bare := rig.Fields{"longUrl": destination, "ref": "1"}
	code := newer.MustCreate(t, bare).Code
	for _, s := range deciding {
		create := with(bare, s.fields)
		rig.Check(t, newer.heldBack(http.MethodPost, "/api/v1/links", create, "stop old in"))
		rig.Check(t, newer.heldBack(http.MethodPost, "/api/v1/links", with(create, rig.Fields{"alias": "held"}), "stop old in"))
		rig.Check(t, newer.heldBack(http.MethodPatch, "/api/v1/links/"+code, s.fields, "stop old in"))
	}
	edit(t, newer, code, rig.Fields{"password": nil, "rules": nil, "title": "Clearing is no gain"})

	for path, rows := range map[string][]rig.Fields{
		"/api/v1/links/batch": {with(bare, ruled), bare},
		"/api/v1/imports":     {with(with(bare, ruled), rig.Fields{"code": "held"}), with(bare, rig.Fields{"key": "k"})},
	} {
		var got wire.BatchResults
		rig.Check(t, newer.Call(http.MethodPost, path, rig.Fields{"links": rows}, &got, http.StatusOK))
		if held, made := got.Results[0], got.Results[1]; held.Status != 409 || held.Error.Reason != "upgrade-pending" || made.Status != 201 {
			t.Errorf("%s: %+v", path, got)
		}
	}

	job, err := newer.Upload("tag=held", strings.NewReader("url,maxClicks\n"+destination+",1\n"+elsewhere+",\n"))
	rig.Check(t, err)
	job, err = newer.AwaitJob(job.ID, nil)
	if err != nil || job.Failed != 1 || job.Changed != 1 {
		t.Errorf("the upload: %+v, %v", job, err)
	}
}

// testFrozen waits until neither the directory nor gossip knows the release, which leaves its lease.
func testFrozen(t *testing.T, older, newer node) {
	rig.Undo(t, older.Resume)
	rig.Check(t, older.Pause())
	rig.Eventually(t, func() error {
		err := newer.heldBack(http.MethodPost, "/api/v1/links", with(ruled, rig.Fields{"longUrl": destination}), "has been silent")
		if rig.Status(err) == http.StatusCreated {
			t.Fatal(err)
		}
		return err
	})
}

// testRefusesNewLinks has each node be the owner, and the release asked before anybody has the link cached.
func testRefusesNewLinks(t *testing.T, older, newer node) {
	for _, s := range deciding {
		for _, owner := range []node{older, newer} {
			code := newer.MustCreate(t, with(s.fields, rig.Fields{"longUrl": destination, "alias": owner.newAlias()})).Code
			rig.Check(t, older.gives(code, refused))
			rig.Check(t, newer.gives(code, s.want))
			rig.Check(t, older.gives(code, refused))
		}
	}
}

// testDropsItsCopies edits links that the release has cached. A plain edit follows each, which must not be lost with it.
func testDropsItsCopies(t *testing.T, older, writer node) {
	cached := func(owner string) string {
		code := older.MustCreate(t, rig.Fields{"longUrl": destination, "alias": node{name: owner}.newAlias()}).Code
		expect(t, code, plain, older, older)
		return code
	}
	want := map[string]answer{}
	for i, s := range deciding {
		code, next := cached([]string{"old", "new"}[i%2]), cached("old")
		edit(t, writer, code, s.fields)
		edit(t, writer, next, rig.Fields{"longUrl": elsewhere})
		want[code] = s.want
		expect(t, next, rerouted, older)
	}
	for code := range want {
		expect(t, code, refused, older)
		expect(t, code, want[code], writer)
		edit(t, writer, code, rig.Fields{"rules": nil, "split": nil, "password": nil, "maxClicks": nil})
		expect(t, code, plain, older)
	}
}

// testCannotOverwrite has the release try each way to write a link that it cannot read.
func testCannotOverwrite(t *testing.T, older, newer node) {
	fields := with(ruled, rig.Fields{"longUrl": destination, "tags": []string{"kept"}})
	for _, request := range []rig.Fields{fields, with(fields, rig.Fields{"alias": newer.newAlias()})} {
		code := newer.MustCreate(t, request).Code
		var before, after map[string]any
		rig.Check(t, newer.Call(http.MethodGet, "/api/v1/links/"+code, nil, &before, http.StatusOK))
		tryEveryWrite(t, older.Client, code)
		rig.Check(t, newer.Call(http.MethodGet, "/api/v1/links/"+code, nil, &after, http.StatusOK))
		if !reflect.DeepEqual(before, after) {
			t.Errorf("the link was %v, and is %v", before, after)
		}
	}
}

// tryEveryWrite expects the release to fail each write of a link that has the tag kept.
func tryEveryWrite(t *testing.T, older *rig.Client, code string) {
	t.Helper()
	for _, write := range []struct {
		method, path string
		body         any
	}{
		{http.MethodPatch, "/api/v1/links/" + code, rig.Fields{"title": "Stripped"}},
		{http.MethodDelete, "/api/v1/links/" + code, nil},
		{http.MethodPost, "/api/v1/links", rig.Fields{"longUrl": fallback, "alias": code}},
		{http.MethodPost, "/api/v1/tags/kept/edit", rig.Fields{"longUrl": fallback}},
	} {
		rig.Check(t, older.Call(write.method, write.path, write.body, nil, http.StatusServiceUnavailable))
	}
	var imported wire.BatchResults
	rows := rig.Fields{"links": []rig.Fields{{"longUrl": fallback, "code": code}}}
	rig.Check(t, older.Call(http.MethodPost, "/api/v1/imports", rows, &imported, http.StatusOK))
	if imported.Results[0].Status != http.StatusServiceUnavailable {
		t.Errorf("the import: %+v", imported)
	}
}

// largest returns a link whose rules and split are at their limits of size. The first rule holds for the tests' query.
func largest() rig.Fields {
	long := func(name string, size int) string {
		start := "https://example.com/" + name + "?"
		return start + strings.Repeat("&", size-len(start))
	}
	rules := slices.Clone(ruled["rules"].([]rig.Fields))
	for i := range 49 {
		rules = append(rules, rig.Fields{"when": rig.Fields{"country": []string{"DE"}}, "longUrl": long(fmt.Sprint(i), 1280)})
	}
	var split []rig.Fields
	for i := range 10 {
		split = append(split, rig.Fields{"longUrl": long(fmt.Sprint(i), 8<<10), "weight": 1})
	}
	return rig.Fields{"longUrl": destination, "rules": rules, "split": split}
}

// testLargestRecord has the reader hear of the change from the change log alone.
func testLargestRecord(t *testing.T, writer, reader node) {
	code := writer.createLargest(t, rig.Fields{"alias": reader.newAlias()})
	expect(t, code, rerouted, reader, reader)
	edit(t, writer, code, rig.Fields{"disabled": true})
	expect(t, code, answer{status: http.StatusGone}, reader)
	rig.Check(t, reader.has(code, largest()))
}

func (n node) createLargest(t *testing.T, fields rig.Fields) (code string) {
	made, err := n.Batch([]rig.Fields{with(largest(), fields)})
	rig.Check(t, err)
	return made[0].Code
}

// has returns an error unless a link shows some fields as they were sent.
func (n node) has(code string, fields rig.Fields) error {
	var shown map[string]any
	err := n.Call(http.MethodGet, "/api/v1/links/"+code, nil, &shown, http.StatusOK)
	for name, value := range fields {
		got, _ := json.Marshal(shown[name])
		want, _ := json.Marshal(value)
		if err == nil && string(got) != string(want) {
			err = fmt.Errorf("%s is %.200s, want %.200s", name, got, want)
		}
	}
	return err
}

func TestTheLastReleaseLeavesDecidingLinksInADataFolderAlone(t *testing.T) {
	n := node{binaries.Serve(t), "the node"}
	today := n.Binary
	other := n.MustCreate(t, rig.Fields{"longUrl": destination}).Code
	code := n.createLargest(t, rig.Fields{"tags": []string{"kept"}})
	restartAs := func(binary string) {
		rig.Check(t, n.Stop())
		n.Binary = binary
		rig.Check(t, n.Start())
	}

	restartAs(rig.LastRelease(t))
	rig.Check(t, n.gives(other, plain))
	rig.Check(t, n.gives(code, refused))
	tryEveryWrite(t, n.Client, code)

	restartAs(today)
	rig.Check(t, n.gives(code, rerouted))
	rig.Check(t, n.has(code, largest()))
}
