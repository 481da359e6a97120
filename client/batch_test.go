package client_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"ringlet/client"
	"ringlet/client/wire"
)

// batchServer answers each link with its own ref, and notes each call as its idempotency key and number of links.
func batchServer(t *testing.T, calls *[]string, failAt int) *client.Client {
	return connect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		var batch wire.NewLinks
		if err := json.NewDecoder(io.LimitReader(r.Body, 10<<20)).Decode(&batch); err != nil {
			t.Errorf("a call is larger than the API takes: %v", err)
		}
		*calls = append(*calls, fmt.Sprint(r.Header.Get("Idempotency-Key"), " ", len(batch.Links)))
		if len(*calls) == failAt {
			refuse(http.StatusTooManyRequests, "application/problem+json", "0")(w, r)
			return
		}
		var answer wire.BatchResults
		for _, l := range batch.Links {
			answer.Results = append(answer.Results, wire.BatchResult{Status: http.StatusCreated, Link: &wire.Link{Ref: l.Ref}})
		}
		_ = json.NewEncoder(w).Encode(answer)
	}))
}

func TestAnImportWithLargeRulesGoesInParts(t *testing.T) {
	rules := wire.Some(slices.Repeat([]wire.Rule{{LongURL: strings.Repeat("x", 8000)}}, 8))
	rows := make([]wire.ImportRow, 170)
	for i := range rows {
		rows[i].Ref, rows[i].Rules = fmt.Sprint(i), rules
	}
	var calls []string
	results, err := batchServer(t, &calls, 0).Importer(nil).Send(t.Context(), rows, false)
	if err != nil || len(calls) != 2 || len(results) != 170 || results[169].Link.Ref != "169" {
		t.Errorf("%d results from the calls %q: %v", len(results), calls, err)
	}
}

func TestABatchWithManyPasswordsGoesInTheSamePartsEachTime(t *testing.T) {
	links := make([]wire.NewLink, 120)
	for i := range links {
		links[i].Ref, links[i].Password = fmt.Sprint(i), wire.Some(fmt.Sprint("password ", i/2))
	}
	var calls []string
	c := batchServer(t, &calls, 2)
	first, err := c.CreateLinks(t.Context(), links, client.IdempotencyKey("k"))
	if err != nil || len(first.Results) != 120 || first.Results[49].Status != 201 || first.Results[50].Status != 429 {
		t.Fatalf("with a second call that fails: %+v, %v", first, err)
	}
	again, err := c.CreateLinks(t.Context(), links, client.IdempotencyKey("k"))
	if err != nil || again.Results[119].Link.Ref != "119" {
		t.Fatalf("the repeat: %+v, %v", again, err)
	}
	if calls[0] != "k 50" || calls[1] == calls[0] || len(calls) != 5 || !slices.Equal(calls[:2], calls[2:4]) {
		t.Errorf("the calls were %q", calls)
	}
}

func TestAPageThatIsTooLargeIsReadInSmallerOnes(t *testing.T) {
	c := connect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("limit") == "1000" {
			_, _ = w.Write(make([]byte, 65<<20))
			return
		}
		fmt.Fprint(w, `{"links":[{"code":"a"}],"next":null}`)
	}))
	var codes []string
	for l, err := range c.Links(t.Context(), client.Query{Limit: client.MaxPageSize}) {
		if err != nil {
			t.Fatal(err)
		}
		codes = append(codes, l.Code)
	}
	if len(codes) != 1 {
		t.Errorf("got %q", codes)
	}
}
