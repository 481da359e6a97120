package clicks

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
)

// Query asks for a subject's statistics. A zero From or To leaves that end open.
type Query struct {
	From, To time.Time
	Hourly   bool
	Zone     *time.Location
}

// Reporter reads statistics.
type Reporter struct {
	Store Reader
	// Region is the name for the embedded store's only region.
	Region string
	// Retention is how long detail is kept. Zero is for ever.
	Retention time.Duration
	Now       func() time.Time
}

// Totals returns each link's clicks of all time.
func (r *Reporter) Totals(ctx context.Context, links []link.Record) ([]Total, error) {
	return r.Store.ClickTotals(ctx, subjectsOf(links))
}

func subjectsOf(links []link.Record) []Subject {
	subjects := make([]Subject, len(links))
	for i := range links {
		subjects[i] = OfLink(links[i].ID)
	}
	return subjects
}

// endOfTime is a day's start far beyond any click.
const endOfTime = math.MaxInt32 / 2 / QuartersPerDay * QuartersPerDay

// Report is a subject's statistics. It lacks Destinations until [Report.ListDestinations] is called.
type Report struct {
	wire.Stats
	// Sent has the largest destinations.
	Sent []Destination
	// unlabelled people were counted by a release that noted neither systems nor destinations.
	unlabelled int64
}

// Report returns a subject's statistics. With both ends open the count is that of
// the subject's life, and clicks whose detail has gone are under "other".
func (r *Reporter) Report(ctx context.Context, subject Subject, q Query) (*Report, error) {
	report, _, err := r.report(ctx, subject, q)
	return report, err
}

// People returns the clicks that [Reporter.Report] would.
func (r *Reporter) People(ctx context.Context, subject Subject, q Query) (int64, error) {
	if q.allTime() {
		totals, err := r.Store.ClickTotals(ctx, []Subject{subject})
		if err != nil {
			return 0, err
		}
		return totals[0].People, nil
	}
	span, histories, err := r.read(ctx, subject, q, r.Now())
	s := sum{span: span}
	var total Count
	for _, h := range histories {
		total.Add(s.add(ctx, &h))
	}
	return total.People, err
}

func (q *Query) allTime() bool { return q.From.IsZero() && q.To.IsZero() }

// read returns the part of a query's range that is within the retention, and a subject's history in it.
func (r *Reporter) read(ctx context.Context, subject Subject, q Query, now time.Time) (Span, []History, error) {
	span := Span{QuarterOf(q.From), endOfTime}
	if !q.To.IsZero() {
		span.To = QuarterOf(q.To.Add(quarterSeconds*time.Second - 1))
	}
	if r.Retention > 0 {
		span.From = max(span.From, QuarterOf(now.Add(-r.Retention)))
	}
	histories, err := r.Store.ClickHistory(ctx, subject, Span{span.From, max(span.From, span.To)})
	return span, histories, err
}

func (r *Reporter) report(ctx context.Context, subject Subject, q Query) (*Report, *sum, error) {
	now := r.Now()
	span, histories, err := r.read(ctx, subject, q, now)
	if err != nil {
		return nil, nil, err
	}
	report := &Report{}
	s := &sum{span: span, people: map[string]int64{}, latest: map[string]Quarter{}}
	regions := map[string]int64{}
	for _, h := range histories {
		count := s.add(ctx, &h)
		report.unlabelled += count.People
		if q.allTime() {
			count = h.Total
		}
		report.Clicks += count.People
		report.Bots += count.Bots
		report.TotalClicks += h.Total.People
		report.TotalBots += h.Total.Bots
		s.countRegions(regions, cmp.Or(h.Region, r.Region), count.People)
	}
	for name, people := range regions {
		if people > 0 {
			report.Regions = append(report.Regions, wire.Share{Name: name, Clicks: people})
		}
	}
	slices.SortFunc(report.Regions, largestShareFirst)
	report.Countries = s.breakdown(byCountry, report.Clicks)
	report.Referrers = s.breakdown(byReferrer, report.Clicks)
	report.Devices = s.breakdown(byDevice, report.Clicks)
	report.Browsers = s.breakdown(byBrowser, report.Clicks)
	systems := s.values(bySystem)
	for _, people := range systems {
		report.unlabelled -= people
	}
	systems[unknown] = report.unlabelled
	report.Systems = withRest(sharesOf(systems), report.Clicks)
	report.Sent = s.destinations()
	return report, s, plot(ctx, &report.Stats, s.quarters, span, q, now)
}

// sum gathers what histories hold of a span.
type sum struct {
	span   Span
	people map[string]int64 // by label, unless nil
	// latest has each label of a destination, and the start of the last row that has it.
	latest   map[string]Quarter
	quarters []quarterCount
}

type quarterCount struct {
	quarter Quarter
	Count
}

func (s *sum) creditIf(wanted bool, start Quarter) func(string, int64) {
	if !wanted || s.people == nil {
		return ignoreShare
	}
	return func(label string, people int64) {
		s.people[label] += people
		if (share{label: label}).isDestination() {
			s.latest[label] = max(s.latest[label], start)
		}
	}
}

// add returns the history's count within the span.
func (s *sum) add(ctx context.Context, h *History) (total Count) {
	note := func(q Quarter, count Count) {
		if s.span.holds(q) {
			total.Add(count)
			s.quarters = append(s.quarters, quarterCount{q, count})
		}
	}
	for row, stored := range h.Rows {
		admission.Yield(ctx)
		d := decoder{rest: stored}
		if row.Day {
			d.day(s.creditIf(s.span.holdsDay(row.Start), row.Start), func(place Quarter, count Count) { note(row.Start+place, count) })
		} else {
			d.tally(s.creditIf(s.span.holds(row.Start) && !s.span.holdsDay(row.Start), row.Start))
		}
	}
	for _, detail := range h.Details {
		d := decoder{rest: detail}
		for d.more() {
			q := Quarter(d.number())
			note(q, d.tally(s.creditIf(s.span.holds(q), q)))
		}
	}
	return total
}

// countRegions divides the people of the history that was added last among regions: those that their labels name, or else its own.
func (s *sum) countRegions(regions map[string]int64, own string, people int64) {
	regions[own] += people
	for name, named := range s.values(byRegion) {
		regions[name] += named
		regions[own] -= named
		delete(s.people, byRegion+name)
	}
}

// breakdown returns a dimension's largest shares, and the rest of all people as other.
func (s *sum) breakdown(dimension string, people int64) []wire.Share {
	shares := sharesOf(s.values(dimension))
	if dimension == byReferrer {
		shares = shares[:min(len(shares), maxReferrers)]
	}
	return withRest(shares, people)
}

// values returns the people for each value of a dimension.
func (s *sum) values(dimension string) map[string]int64 {
	values := map[string]int64{}
	for label, people := range s.people {
		if label[0] == dimension[0] {
			values[label[1:]] = people
		}
	}
	return values
}

// sharesOf lists the names that have people, largest first, but for other.
func sharesOf(people map[string]int64) (shares []wire.Share) {
	for name, n := range people {
		if name != other && n > 0 {
			shares = append(shares, wire.Share{Name: name, Clicks: n})
		}
	}
	slices.SortFunc(shares, largestShareFirst)
	return shares
}

// withRest adds the people whom the shares lack, as other.
func withRest(shares []wire.Share, people int64) []wire.Share {
	for _, share := range shares {
		people -= share.Clicks
	}
	if people > 0 {
		shares = append(shares, wire.Share{Name: other, Clicks: people})
		slices.SortFunc(shares, largestShareFirst)
	}
	return shares
}

func largestShareFirst(a, b wire.Share) int {
	return largestFirst(share{a.Name, a.Clicks}, share{b.Name, b.Clicks})
}

// maxPoints is more than the hours of the default retention.
const maxPoints = 10_000

// plot sets the report's range and series. An open end stops at the first click, or at now.
func plot(ctx context.Context, r *wire.Stats, quarters []quarterCount, span Span, q Query, now time.Time) error {
	if q.To.IsZero() {
		span.To = max(QuarterOf(now), span.From) + 1
		for _, c := range quarters {
			span.To = max(span.To, c.quarter+1)
		}
	}
	if q.From.IsZero() {
		first := span.To - 1
		for _, c := range quarters {
			first = min(first, c.quarter)
		}
		span.From = max(span.From, q.bucketStart(first))
	}
	span.From = min(span.From, span.To)
	r.From, r.To = span.From.Time().In(q.Zone), span.To.Time().In(q.Zone)

	var starts []Quarter
	r.Series = []wire.Point{}
	for start := q.bucketStart(span.From); span.From < span.To && start < span.To; start += q.runLength(start, 1) {
		if len(starts) == maxPoints {
			return link.Invalidf("from, to: the range has more than the limit of 10,000 points; narrow it, or use unit=day")
		}
		admission.Yield(ctx)
		starts = append(starts, start)
		r.Series = append(r.Series, wire.Point{Time: start.Time().In(q.Zone)})
	}
	for _, c := range quarters {
		after, _ := slices.BinarySearch(starts, c.quarter+1)
		r.Series[after-1].Clicks += c.People
		r.Series[after-1].Bots += c.Bots
	}
	return nil
}

// bucket names a quarter's local hour or day. The hour that a change of clocks
// repeats is two buckets.
func (q *Query) bucket(quarter Quarter) [2]int64 {
	t := quarter.Time().In(q.Zone)
	_, offset := t.Zone()
	local := t.Unix() + int64(offset)
	if q.Hourly {
		return [2]int64{local / 3600, int64(offset)}
	}
	return [2]int64{local / 86400}
}

// longestBucket is the most quarters that a local day can have.
const longestBucket = 2 * QuartersPerDay

// bucketStart searches for the first quarter of a bucket, since a local midnight may not exist, or may come twice.
func (q *Query) bucketStart(within Quarter) Quarter { return within + 1 - q.runLength(within, -1) }

// runLength returns how many quarters in a row share a bucket, counting from one of them in a direction.
func (q *Query) runLength(from, direction Quarter) Quarter {
	bucket := q.bucket(from)
	return Quarter(sort.Search(longestBucket, func(i int) bool { return q.bucket(from+Quarter(i)*direction) != bucket }))
}
