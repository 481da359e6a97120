// Package storetest is the contract that every store passes. Each test makes
// names of its own, so the suite can run on a store that holds other data.
package storetest

import (
	"crypto/rand"
	mathrand "math/rand/v2"
	"reflect"
	"sync"
	"testing"
	"time"

	"ringlet/idgen"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/limits"
	"ringlet/internal/service/links"
	"ringlet/internal/service/registry"
	"ringlet/internal/service/reindex"
	"ringlet/internal/service/tags"
	"ringlet/internal/service/webhooks"
)

// Store is a store under test, in all its roles.
type Store interface {
	links.Links
	links.Index
	reindex.Index
	links.Versions
	links.Claims
	limits.Store
	idgen.Leases
	access.AdminKeys
	access.Ledger
	registry.Store
	audit.Store
	jobs.Rows
	jobs.Files
	webhooks.Store
	clicks.Writer
	clicks.Recogniser
	clicks.Reader
	clicks.Backfiller
	tags.Store
	// Fold returns once the clicks that the subjects have now are rolled up.
	Fold(t *testing.T, subjects ...clicks.Subject)
	// Undate rewrites a subject's folded total as an earlier release stored it, without the times of its first and last click.
	Undate(t *testing.T, subject clicks.Subject)
}

// Run checks a store that has no admin key yet, and that frees what is purged
// within a few seconds.
func Run(t *testing.T, s Store) {
	Concurrently(t, s, map[string]func(*testing.T, Store){
		"InsertKeepsEveryField":          insertKeepsEveryField,
		"InsertNeverReplaces":            insertNeverReplaces,
		"InsertRepeatedAfterAnEdit":      insertRepeatedAfterAnEdit,
		"KeysAreExact":                   keysAreExact,
		"SwapNeedsTheCurrentRevision":    swapNeedsTheCurrentRevision,
		"OneOfManySwapsWins":             oneOfManySwapsWins,
		"PurgedRecordsGo":                purgedRecordsGo,
		"PurgeFollowsAChangedExpiry":     purgeFollowsAChangedExpiry,
		"DistantExpiry":                  distantExpiry,
		"PostingsPageNewestFirst":        postingsPageNewestFirst,
		"PostingsFollowChanges":          postingsFollowChanges,
		"PostedStartsFollowChanges":      postedStartsFollowChanges,
		"TagsAreCounted":                 tagsAreCounted,
		"UsesPageLatestFirst":            usesPageLatestFirst,
		"OnlyTheLastUseHolds":            onlyTheLastUseHolds,
		"ListedTagsAreCounted":           listedTagsAreCounted,
		"SwapKeepsEachVersionOnce":       swapKeepsEachVersionOnce,
		"VersionsGoWithTheirLink":        versionsGoWithTheirLink,
		"EventsAreListedExactly":         eventsAreListedExactly,
		"ClickedLinksFollowChanges":      clickedLinksFollowChanges,
		"ClicksOnTheirWayFollowAnEdit":   clicksOnTheirWayFollowAnEdit,
		"ALateBatchListsItsLinks":        aLateBatchListsItsLinks,
		"ManyClickedLinksAreCounted":     manyClickedLinksAreCounted,
		"ImportedClicksAddUp":            importedClicksAddUp,
		"TotalsKnowWhenTheyWereOpened":   totalsKnowWhenTheyWereOpened,
		"ClicksAreExact":                 clicksAreExact,
		"TotalsGoWithTheirLink":          totalsGoWithTheirLink,
		"ARepeatCountsOnceAfterManyRuns": aRepeatCountsOnceAfterManyRuns,
		"ADamagedDetailIsSkipped":        aDamagedDetailIsSkipped,
		"AnErasedLinkHasNoVersions":      anErasedLinkHasNoVersions,
		"JobRowsSwapListAndLapse":        jobRowsSwapListAndLapse,
		"OneOfManyJobSwapsWins":          oneOfManyJobSwapsWins,
		"JobFilesKeepTheirParts":         jobFilesKeepTheirPartsUntilRemoved,
		"JobFilesGoAfterSevenDays":       jobFilesGoAfterSevenDays,
		"ClicksAreTakenUpToTheLimit":     clicksAreTakenUpToTheLimit,
		"RivalsTakeExactlyTheLimit":      rivalsTakeExactlyTheLimit,
		"ClicksUsedGoOnlyWithTheirLink":  clicksUsedGoOnlyWithTheirLink,
		"WebhookRowsAreReadInOrder":      webhookRowsAreReadInOrderAndLapse,
		"LatestEntryHolds":               latestEntryHolds,
		"UsageKeepsTheHighestVersion":    usageKeepsTheHighestVersion,
		"FirstClaimHolds":                firstClaimHolds,
		"ClaimsLapse":                    claimsLapse,
		"LeasesSwapOnTheirWholeValue":    leasesSwapOnTheirWholeValue,
		"OneOfManyLeaseSwapsWins":        oneOfManyLeaseSwapsWins,
		"AdminKeyIsSetOnceOrOverruled":   adminKeyIsSetOnceOrOverruled,
	})
}

// Concurrently runs all the tests at once, and waits for them. They spend most of
// their time waiting, and t.Parallel would run only one for each processor.
func Concurrently[S any](t *testing.T, s S, tests map[string]func(*testing.T, S)) {
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() { t.Run(name, func(t *testing.T) { test(t, s) }) })
	}
	running.Wait()
}

// NewRecord returns a generated link with a code and a workspace of its own.
func NewRecord() link.Record {
	return link.Record{
		Key: link.Key{Code: rand.Text()}, ID: link.NewID(time.Now(), mathrand.Uint64()), Revision: link.FirstRevision,
		Workspace: rand.Text(), LongURL: "https://example.com/" + rand.Text(), Host: "example.com", Redirect: 302,
	}
}

// NewRecords returns n records as [NewRecord] does.
func NewRecords(n int) []link.Record {
	records := make([]link.Record, n)
	for i := range records {
		records[i] = NewRecord()
	}
	return records
}

// Revise returns a record's next revision.
func Revise(r link.Record, change func(*link.Record)) link.Record {
	r.Revision, r.Token = link.NextRevision(r.Revision, time.Now()), mathrand.Uint64()
	change(&r)
	return r
}

// newAlias returns a record fit to be swapped into a free key.
func newAlias(key link.Key) link.Record {
	return Revise(NewRecord(), func(r *link.Record) { r.Key = key })
}

func in(d time.Duration) time.Time { return time.Now().Add(d).Truncate(time.Millisecond).UTC() }

// Must ends the test at the first error.
func Must(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func insert(t *testing.T, s Store, records ...link.Record) {
	t.Helper()
	Must(t, s.Insert(t.Context(), records)...)
}

func swap(t *testing.T, s Store, old *link.Record, next link.Record) link.Record {
	t.Helper()
	Must(t, s.Swap(t.Context(), old, &next))
	return next
}

func wantStored(t *testing.T, s Store, want link.Record) {
	t.Helper()
	got, err := s.Get(t.Context(), want.Key)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("Get = %+v, %v\nwant  %+v", got, err, want)
	}
}

// Eventually polls until something holds.
func Eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// rivals is how many callers race for one row.
const rivals = 6

func race(do func(i int)) {
	var all sync.WaitGroup
	for i := range rivals {
		all.Go(func() { do(i) })
	}
	all.Wait()
}
