package backup

import (
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/clicks"
)

// An Item is one thing that a store holds, in a form that suits both stores. Postings, counts of tags and
// other indexes are not items, since a restore makes them again. Loading an item twice changes nothing.
//
// Items are stored by the names of their fields. A reader skips a name that it does not know, so a new one needs a new [Format].
type Item interface {
	// addTo appends the item to a page, and returns the size of its texts and bytes.
	addTo(p *Page) int
}

// Page is about a megabyte of items. Of two for the same thing, the later one counts.
type Page struct {
	Entries    []Entry
	JobRows    []JobRow
	JobParts   []JobPart
	Claims     []Claim
	Usage      []Usage
	TagUses    []TagUse
	Links      []Link
	Versions   []Version
	ClicksUsed []ClicksUsed
	Totals     []Total
	Rows       []Row
	Events     []Event
}

// Entry is a row of a registry's table.
type Entry struct {
	Table, Name string
	Value       []byte
	Version     int64
	Until       time.Time
}

func (e Entry) addTo(p *Page) int {
	p.Entries = append(p.Entries, e)
	return len(e.Name) + len(e.Value)
}

// JobRow is a row of the state of jobs.
type JobRow struct {
	List, Name string
	Value      []byte
	// Until is zero for a row that ends later than Cassandra can count.
	Until time.Time
}

func (r JobRow) addTo(p *Page) int {
	p.JobRows = append(p.JobRows, r)
	return len(r.List) + len(r.Name) + len(r.Value)
}

// JobPart is a part of a job's journal, which an undo needs. A job's other files hold personal data, and are in no backup.
type JobPart struct {
	Job    link.ID
	Number int
	Data   []byte
}

func (j JobPart) addTo(p *Page) int {
	p.JobParts = append(p.JobParts, j)
	return len(j.Data)
}

// Claim is the plan of a request that had an Idempotency-Key.
type Claim struct {
	Name  [32]byte
	Value []byte
	Until time.Time
}

func (c Claim) addTo(p *Page) int {
	p.Claims = append(p.Claims, c)
	return len(c.Value)
}

// Usage is what one run of a node counted for a key in a month.
type Usage struct {
	Key             string
	Month           time.Time
	Source, Version int64
	Row             []byte
}

func (u Usage) addTo(p *Page) int {
	p.Usage = append(p.Usage, u)
	return len(u.Row)
}

// TagUse is the last use of a tag.
type TagUse struct {
	Workspace, Tag string
	ID             link.ID
}

func (u TagUse) addTo(p *Page) int {
	p.TagUses = append(p.TagUses, u)
	return len(u.Workspace) + len(u.Tag)
}

// Link is a record as it is stored, a deleted one too. One that cannot be decoded is carried and loaded as it is, with no postings.
type Link struct {
	Key    link.Key
	Record []byte
	// Clicked says that a person has opened it. It matters only for a link that has tags.
	Clicked bool
}

func (l Link) addTo(p *Page) int {
	p.Links = append(p.Links, l)
	return len(l.Record)
}

// Version is an earlier record of a link.
type Version struct {
	Key link.Key
	ID  link.ID
	// Number is that of its last change.
	Number int64
	Record []byte
}

func (v Version) addTo(p *Page) int {
	p.Versions = append(p.Versions, v)
	return len(v.Record)
}

// ClicksUsed is the count behind a link's click limit.
type ClicksUsed struct {
	Key  link.Key
	ID   link.ID
	Used int64
}

func (c ClicksUsed) addTo(p *Page) int {
	p.ClicksUsed = append(p.ClicksUsed, c)
	return len(c.Key.Code)
}

// Total is a subject's clicks of all time, in all regions.
type Total struct {
	Subject clicks.Subject
	Count   clicks.Count
	Opened  clicks.Opened
}

func (t Total) addTo(p *Page) int {
	p.Totals = append(p.Totals, t)
	return 0
}

// Row is a subject's clicks of a day or a quarter, in all regions, as [clicks.Merge] gives them.
type Row struct {
	Subject clicks.Subject
	Row     clicks.Row
	Value   []byte
}

func (r Row) addTo(p *Page) int {
	p.Rows = append(p.Rows, r)
	return len(r.Value)
}

// Event is an entry of the audit log. [audit.ParseEntry] gives its workspace and lists.
type Event struct {
	ID    link.ID
	Value []byte
}

func (e Event) addTo(p *Page) int {
	p.Events = append(p.Events, e)
	return len(e.Value)
}
