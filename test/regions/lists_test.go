package regions

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"ringlet/test/rig"
)

// createTagged makes links of each kind under a tag: two, so that the second's posting is in a shard.
func createTagged(t *testing.T, node *rig.Node, tag string) (made []rig.Link) {
	t.Helper()
	for _, k := range slices.Concat(allKinds, allKinds) {
		request := k.request()
		request["tags"] = []string{tag}
		made = append(made, node.MustCreate(t, request))
	}
	return made
}

// exported returns an error unless an export of the tag has every link as it is.
func exported(node *rig.Node, tag string, links []rig.Link) error {
	file, err := node.Output("export", "--tag", tag, "--format", "csv")
	for _, link := range links {
		if !strings.Contains(file, "/"+link.Code+","+link.LongURL+",") {
			err = errors.Join(err, fmt.Errorf("the export lacks %s, leading to %s", link.Code, link.LongURL))
		}
	}
	return err
}

// listsTag returns an error unless a search for the tag finds it alone, with so many links.
func listsTag(node *rig.Node, tag string, links int) error {
	var page struct{ Tags []struct{ Links int } }
	err := node.Call(http.MethodGet, "/api/v1/tags?q="+tag, nil, &page, http.StatusOK)
	if err == nil && (len(page.Tags) != 1 || page.Tags[0].Links != links) {
		return fmt.Errorf("the tags are %+v, not one with %d links", page.Tags, links)
	}
	return err
}

// retarget starts a job that gives a tag's links one destination, and returns its ID.
func retarget(t *testing.T, node *rig.Node, tag, url string) string {
	t.Helper()
	id, err := node.Output("link", "edit", "--tag", tag, "--url", url, "--yes", "--no-wait")
	rig.Check(t, err)
	return strings.TrimSpace(id)
}

// leadingTo returns links as they should be after a retarget.
func leadingTo(url string, links []rig.Link) (moved []rig.Link) {
	for _, link := range links {
		link.LongURL = url
		moved = append(moved, link)
	}
	return moved
}

// listings are the calls that must not answer with only some of a tag's links.
func listings(node *rig.Node, tag string) requests {
	return requests{
		"a list":   func() error { return node.Call(http.MethodGet, "/api/v1/links?tag="+tag, nil, nil, http.StatusOK) },
		"a search": func() error { return node.Call(http.MethodGet, "/api/v1/links?q="+tag, nil, nil, http.StatusOK) },
		"the tags": func() error { return node.Call(http.MethodGet, "/api/v1/tags?q="+tag, nil, nil, http.StatusOK) },
		"an edit by tag": func() error {
			return node.Call(http.MethodPost, "/api/v1/tags/"+tag+"/edit", rig.Fields{"disabled": true}, nil, http.StatusOK)
		},
	}
}

func TestExportAndRetargetSkipNothingInSilence(t *testing.T) {
	t.Parallel()
	d := deployForFaults(t, "us", "eu", "ap")
	us, eu := d.serve("us"), d.serve("eu")
	tag := rand.Text()
	near := createTagged(t, us, tag)

	// With no hints, us never hears of these links' postings.
	release := d.cassandra("us").HoldBack(t)
	far := slices.Concat(createTagged(t, eu, tag), createTagged(t, eu, tag+"-other"))
	refusedQuickly(t, "while Cassandra's regions are apart", listings(eu, tag))
	release()

	thaw := d.cassandra("eu").Freeze(t)
	refusedQuickly(t, "before the node has noticed", listings(us, tag))
	us.AwaitConnected(t, "eu", false)
	refusedQuickly(t, "once it has", listings(us, tag))
	var page struct {
		Links      []rig.Link
		Incomplete bool
	}
	listing, err := us.Output("link", "list", "--tag", tag, "--partial", "--json")
	rig.Check(t, errors.Join(err, json.Unmarshal([]byte(listing), &page)))
	if !page.Incomplete || len(page.Links) != len(near) {
		t.Errorf("a partial list has %d links, and incomplete is %t", len(page.Links), page.Incomplete)
	}

	// Two regions of three can still mend the links that they know. The job waits for the others.
	url := rig.NewURL()
	job := retarget(t, us, tag, url)
	within(t, recoveryTime, "a retarget without eu", func() error {
		shown, err := us.Output("job", "get", job)
		if err == nil && !strings.Contains(shown, "Waiting:") {
			err = fmt.Errorf("the job does not wait:\n%s", shown)
		}
		return errors.Join(err, redirect(leadingTo(url, near), us))
	})

	thaw()
	us.AwaitConnected(t, "eu", true)
	within(t, recoveryTime, "the list of tags, before any repair", func() error { return listsTag(us, tag+"-other", len(far)/2) })
	_, err = us.Output("job", "wait", job)
	rig.Check(t, err)
	all := leadingTo(url, slices.Concat(near, far[:len(far)/2]))
	within(t, recoveryTime, "an export, before any repair", func() error { return exported(us, tag, all) })
	_, err = us.Output("job", "wait", retarget(t, us, tag+"-other", url))
	rig.Check(t, err)
	moved := leadingTo(url, far[len(far)/2:])
	within(t, recoveryTime, "a retarget, before any repair", func() error { return redirect(moved, us, eu) })
}
