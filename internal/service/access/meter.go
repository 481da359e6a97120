package access

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

const (
	shareEvery = 400 * time.Millisecond
	// staleAfter is the age beyond which the other nodes' counts are read before a decision.
	staleAfter = 2 * time.Second
	// idleAfter is how long after a key's last use those counts are kept fresh.
	idleAfter = 10 * time.Second
	// UsageKept is how long a month's usage can be read.
	UsageKept = 400 * 24 * time.Hour
)

// Account names one key's usage in one month.
type Account struct {
	Key   string
	Month time.Time
}

// Ledger is the store's role. Each run of a node is a source that writes only its own row.
type Ledger interface {
	// PutUsage replaces a source's row, unless it has one of a higher version.
	PutUsage(ctx context.Context, account Account, source, version int64, row []byte) error
	// Usage returns an account's rows by source.
	Usage(ctx context.Context, account Account) (map[int64][]byte, error)
}

// Meter counts what keys do, and holds them to their limits. It is exact on one
// node. Nodes hear of each other's counts through the store, within a second.
type Meter struct {
	ledger Ledger
	now    func() time.Time
	source int64

	mu       sync.Mutex
	counters map[Account]*counter
}

type counter struct {
	// reading is held while the others' counts are read before a decision.
	reading sync.Mutex

	mu          sync.Mutex
	own, others tally
	// version counts changes to own, and saved is the last one in the store.
	version, saved int64
	// These two are on the process's own clock.
	limitedAt, readAt time.Time
}

// NewMeter returns a meter that shares its counts while [Meter.Run] runs.
func NewMeter(ledger Ledger, now func() time.Time) *Meter {
	return &Meter{ledger: ledger, now: now, source: rand.Int64(), counters: map[Account]*counter{}}
}

func (m *Meter) counter(account Account) *counter {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.counters[account] == nil {
		m.counters[account] = &counter{}
	}
	return m.counters[account]
}

// lock returns a key's counter, locked. If a limit depends on it, stale counts of the other nodes are read first.
func (m *Meter) lock(ctx context.Context, key *Principal, now time.Time, limited bool) *counter {
	account := Account{key.ID, MonthOf(now)}
	c := m.counter(account)
	if limited {
		c.reading.Lock()
		c.mu.Lock()
		c.limitedAt = time.Now()
		stale := time.Since(c.readAt) > staleAfter
		c.mu.Unlock()
		if stale {
			_ = m.read(ctx, account, c) // the call itself will meet the same failure
		}
		c.reading.Unlock()
	}
	c.mu.Lock()
	return c
}

func (m *Meter) read(ctx context.Context, account Account, c *counter) error {
	rows, err := m.ledger.Usage(ctx, account)
	delete(rows, m.source)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.readAt = time.Now()
	if err == nil {
		c.others = tally{}
		for _, row := range rows {
			c.others.add(row, m.now().Unix())
		}
	}
	return err
}

// Admit counts a request, or refuses it if the key has made its rate in the last minute.
func (m *Meter) Admit(ctx context.Context, key *Principal) error {
	now := m.now()
	c := m.lock(ctx, key, now, key.RatePerMinute > 0)
	defer c.mu.Unlock()
	var made int64
	for age := int64(0); key.RatePerMinute > 0 && age < rateWindow; age++ {
		made += c.own.at(now.Unix()-age) + c.others.at(now.Unix()-age)
		if made >= key.RatePerMinute {
			return link.Limited(time.Duration(rateWindow-age)*time.Second,
				"this key's rate limit of %d requests a minute is reached; wait %d s, or send links in batches", key.RatePerMinute, rateWindow-age)
		}
	}
	c.own.Requests++
	c.own.note(now.Unix(), 1)
	c.version++
	return nil
}

// Spent returns how many links count against a key's quota, and until when.
func (m *Meter) Spent(ctx context.Context, key *Principal) (links int64, until time.Time) {
	now := m.now()
	c := m.lock(ctx, key, now, key.MonthlyQuota > 0)
	defer c.mu.Unlock()
	return c.own.Links + c.others.Links, MonthOf(now).AddDate(0, 1, 0)
}

// Spend counts links about to be made, or refuses them all if they pass the
// key's quota. refund takes back those that were not made after all.
func (m *Meter) Spend(ctx context.Context, key *Principal, links int) (refund func(links int), err error) {
	now := m.now()
	c := m.lock(ctx, key, now, key.MonthlyQuota > 0)
	defer c.mu.Unlock()
	if left := max(key.MonthlyQuota-c.own.Links-c.others.Links, 0); key.MonthlyQuota > 0 && int64(links) > left {
		reset := MonthOf(now).AddDate(0, 1, 0)
		return nil, link.Limited(reset.Sub(now),
			"this key's monthly quota of %d links has %d left, and this request needs %d; it starts again on %s",
			key.MonthlyQuota, left, links, reset.Format(time.DateOnly))
	}
	c.own.Links += int64(links)
	c.version++
	return func(links int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.own.Links -= int64(links)
		c.version++
	}, nil
}

// Usage returns what all nodes have counted in a month for a key that [Guard.Find] has returned.
func (m *Meter) Usage(ctx context.Context, key *Key, month time.Time) (Usage, error) {
	account := Account{Key: key.ID, Month: month}
	m.mu.Lock()
	c := m.counters[account]
	m.mu.Unlock()
	if c == nil {
		c = &counter{}
	}
	err := m.read(ctx, account, c)
	c.mu.Lock()
	defer c.mu.Unlock()
	return Usage{Links: c.own.Links + c.others.Links, Requests: c.own.Requests + c.others.Requests}, err
}

// Run shares counts until ctx ends, and then saves them a last time.
func (m *Meter) Run(ctx context.Context) {
	for live := true; live; {
		live = wait.For(ctx, shareEvery)
		_ = m.Flush(context.WithoutCancel(ctx)) // a failure leaves the rest for the next round
	}
}

// Flush stores this node's counts.
func (m *Meter) Flush(ctx context.Context) error {
	m.mu.Lock()
	accounts := slices.Collect(maps.Keys(m.counters))
	m.mu.Unlock()
	return fanout.Each(len(accounts), 16, func(i int) error { return m.share(ctx, accounts[i]) })
}

func (m *Meter) share(ctx context.Context, account Account) error {
	c := m.counter(account)
	now := m.now()
	c.mu.Lock()
	version := c.version
	inUse := time.Since(c.limitedAt) < idleAfter
	var row []byte
	if version != c.saved {
		row = c.own.encode(now.Unix())
	}
	c.mu.Unlock()
	if row != nil {
		if err := m.ledger.PutUsage(ctx, account, m.source, version, row); err != nil {
			return err
		}
		c.mu.Lock()
		c.saved = max(c.saved, version)
		c.mu.Unlock()
	} else if now.After(account.Month.AddDate(0, 2, 0)) {
		m.mu.Lock()
		delete(m.counters, account)
		m.mu.Unlock()
	}
	if inUse {
		return m.read(ctx, account, c)
	}
	return nil
}
