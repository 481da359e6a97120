package links_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/links"
)

// readCounter counts what a listing asks of the store.
type readCounter struct {
	*fixture
	records, lists atomic.Int64
}

func (c *readCounter) Get(ctx context.Context, key link.Key) (link.Record, error) {
	c.records.Add(1)
	return c.fixture.Get(ctx, key)
}

func (c *readCounter) Postings(ctx context.Context, term link.Term, below link.ID, limit int) ([]link.Posting, error) {
	c.lists.Add(1)
	return c.fixture.Postings(ctx, term, below, limit)
}

func (f *fixture) listCounted(q links.Query) (links.Page, *readCounter) {
	counter := &readCounter{fixture: f}
	config := f.config
	config.Links, config.Index = counter, counter
	page, err := links.New(config).List(f.t.Context(), member("w"), q)
	if err != nil {
		f.t.Fatal(err)
	}
	return page, counter
}

// makeMany makes n links from the requests that a function gives, and returns them newest first.
func (f *fixture) makeMany(n int, request func(i int) links.Request) []link.Record {
	reqs := make([]links.Request, n)
	for i := range reqs {
		reqs[i] = request(i)
	}
	var made []link.Record
	for _, result := range slices.Backward(f.create("w", nil, reqs...)) {
		made = append(made, result.Link)
	}
	return made
}

func codesOf(records []link.Record) (codes []string) {
	for _, r := range records {
		codes = append(codes, r.Key.Code)
	}
	return codes
}

func TestASearchReadsTheRarestList(t *testing.T) {
	f := newFixture(t)
	made := f.makeMany(6000, func(i int) links.Request {
		req := links.Request{LongURL: "a.test", Title: "Newsletter " + []string{"left", "right", "right", "right"}[i%4], Tags: []string{"all"}}
		if i == 0 {
			req.Title, req.Tags = "Newsletter June left right", []string{"all", "first"}
		}
		return req
	})
	for _, c := range []struct {
		query          links.Query
		records, lists int64
	}{
		{links.Query{Text: "newsletter june"}, 10, 10},
		{links.Query{Text: "news jun"}, 10, 10},
		{links.Query{Text: "june", Tag: "all"}, 10, 10},
		{links.Query{Text: "newsletter", Tag: "first"}, 10, 10},
		{links.Query{Text: "left right"}, 300, 40},
		{links.Query{Text: "newsletter", CreatedTo: made[len(made)-2].ID.Time()}, 10, 10},
	} {
		c.query.Limit = 50
		page, counter := f.listCounted(c.query)
		if !slices.Equal(codesOf(page.Links), codesOf(made[len(made)-1:])) || page.Next != (link.ID{}) {
			t.Errorf("%+v finds %v, up to %v", c.query, codesOf(page.Links), page.Next)
		}
		if counter.records.Load() > c.records || counter.lists.Load() > c.lists {
			t.Errorf("%+v reads %d records and %d lists", c.query, counter.records.Load(), counter.lists.Load())
		}
	}
}

func TestASparseListingSaysThatItGaveUp(t *testing.T) {
	f := newFixture(t)
	made := f.makeMany(2500, func(int) links.Request { return links.Request{LongURL: "a.test", Ref: "same"} })
	f.service.Update(t.Context(), member("w"), links.Name{Code: made[2499].Key.Code}, links.Edit{Disabled: new(true)})
	q := links.Query{State: wire.StateDisabled, Limit: 10}
	first := f.list("w", q)
	q.Below = first.Next
	second := f.list("w", q)
	if len(first.Links) != 0 || !first.GaveUp || len(second.Links) != 1 || second.GaveUp || second.Next != (link.ID{}) {
		t.Fatalf("pages: %+v, then %+v", first, second)
	}
}

func TestAListingEndsAtCreatedFrom(t *testing.T) {
	f := newFixture(t)
	made := f.makeMany(100, func(int) links.Request { return links.Request{LongURL: "a.test", Ref: "same"} })
	page, counter := f.listCounted(links.Query{CreatedFrom: made[2].ID.Time(), Limit: 10})
	if !slices.Equal(codesOf(page.Links), codesOf(made[:3])) || counter.lists.Load() != 1 {
		t.Errorf("it finds %v in %d reads", codesOf(page.Links), counter.lists.Load())
	}
}

func TestPagesTogetherHaveEveryMatchOnce(t *testing.T) {
	f := newFixture(t)
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := []string{"apple", "apply", "berry", "cherry", "damson"}
	some := func() (words []string) {
		for i, word := range vocabulary {
			if random.IntN(2+i*i*i) == 0 {
				words = append(words, word)
			}
		}
		return words
	}
	made := f.makeMany(1500, func(int) links.Request {
		return links.Request{LongURL: "x.test", Title: strings.Join(some(), " "), Tags: []string{fmt.Sprint("t", random.IntN(3))}}
	})
	chosen := func(id link.ID) bool { return id[15]%4 != 0 }
	within := func(_ context.Context, below link.ID, limit int) (postings []link.Posting, _ error) {
		for _, r := range made {
			if chosen(r.ID) && (below == link.ID{} || r.ID.Compare(below) < 0) && len(postings) < limit {
				postings = append(postings, link.Posting{ID: r.ID, Key: r.Key})
			}
		}
		return postings, nil
	}
	keep := func(_ context.Context, postings []link.Posting) (kept []bool, _ error) {
		for _, p := range postings {
			kept = append(kept, chosen(p.ID))
		}
		return kept, nil
	}
	for _, text := range []string{"ap", "apple", "apple apply", "ber cherry", "damson ap", "apple apply berry cherry damson"} {
		for _, q := range []links.Query{{Limit: 3}, {Limit: 40, Tag: "t1"}, {Limit: 7, Within: within}, {Limit: 7, Tag: "t2", Keep: keep}} {
			want := slices.DeleteFunc(slices.Clone(made), func(r link.Record) bool {
				lacks := func(word string) bool { return !strings.Contains(" "+r.Title, " "+word) }
				return slices.ContainsFunc(strings.Fields(text), lacks) || q.Tag != "" && r.Tags[0] != q.Tag ||
					(q.Within != nil || q.Keep != nil) && !chosen(r.ID)
			})
			var got []link.Record
			q.Text = text
			for more := true; more; more = q.Below != (link.ID{}) {
				page := f.list("w", q)
				got, q.Below = append(got, page.Links...), page.Next
			}
			if !slices.Equal(codesOf(got), codesOf(want)) {
				t.Errorf("%+v finds %d links, want %d", q, len(got), len(want))
			}
		}
	}
}

// Without the mark, each start of a node would reindex every link.
func TestANewLinkIsMarkedAsIndexed(t *testing.T) {
	f := newFixture(t)
	f.create("w", nil, links.Request{LongURL: "a.test"})
	if !f.list("w", links.Query{Limit: 1}).Links[0].Indexed {
		t.Error("it is not")
	}
}

func TestADestinationIsFoundAmongThousandsWithItsAddress(t *testing.T) {
	f := newFixture(t)
	made := f.makeMany(2500, func(i int) links.Request { return links.Request{LongURL: fmt.Sprint("https://a.test/offer?t=", i)} })
	oldest := made[len(made)-1:]
	page, counter := f.listCounted(links.Query{Text: "https://a.test/offer?t=0", Limit: 50})
	if !slices.Equal(codesOf(page.Links), codesOf(oldest)) || page.GaveUp || counter.records.Load() > 200 {
		t.Errorf("it finds %v, after reading %d records", codesOf(page.Links), counter.records.Load())
	}

	// Where few links share the address, an exact match hides none that has more fields.
	made = f.makeMany(2, func(i int) links.Request {
		return links.Request{LongURL: "https://b.test/item?id=7" + []string{"&utm_source=x", ""}[i]}
	})
	if page := f.list("w", links.Query{Text: "https://b.test/item?id=7", Limit: 50}); !slices.Equal(codesOf(page.Links), codesOf(made)) {
		t.Errorf("it finds %v, want %v", codesOf(page.Links), codesOf(made))
	}
}
