package wire

import "time"

// Stats are the clicks of a link, a tag or a workspace. Each breakdown adds up to clicks, and so does
// the series unless some clicks are older than the retention.
type Stats struct {
	Clicks      int64     `json:"clicks" doc:"Visits by people in the range. Without from and to, those of all time."`
	Bots        int64     `json:"bots" doc:"Visits by bots and previews, and HEAD requests."`
	TotalClicks int64     `json:"totalClicks" doc:"Of all time."`
	TotalBots   int64     `json:"totalBots"`
	From        time.Time `json:"from" doc:"The range as it was read: whole quarters of an hour, within the retention."`
	To          time.Time `json:"to"`
	Unit        string    `json:"unit" enum:"hour,day"`
	TZ          string    `json:"tz"`
	Series      []Point   `json:"series" nullable:"false" doc:"Oldest first, with no gaps."`

	Countries []Share `json:"countries" nullable:"false" doc:"People only, largest first, as are the other breakdowns."`
	Referrers []Share `json:"referrers" nullable:"false"`
	Devices   []Share `json:"devices" nullable:"false" doc:"Named desktop, mobile, tablet, tv or other."`
	Browsers  []Share `json:"browsers" nullable:"false"`
	Regions   []Share `json:"regions" nullable:"false"`

	Systems      []Share `json:"systems" nullable:"false" doc:"Named ios, android, windows, macos, linux, chromeos, other or unknown."`
	Destinations []Share `json:"destinations" nullable:"false" doc:"A link's URLs, the pages of a tag or workspace, other or unknown."`

	Links          *int64 `json:"links,omitzero" doc:"For a tag: how many links have it."`
	ClickedLinks   *int64 `json:"clickedLinks,omitzero" doc:"For a tag: how many of its links a person has opened, at any time."`
	ImportedClicks *int64 `json:"importedClicks,omitzero" doc:"What another shortener had counted. It is in no other figure."`

	TopLinks    []TopLink `json:"topLinks,omitzero" doc:"For a workspace: the ten most clicked in the range."`
	TopTags     []Share   `json:"topTags,omitzero" doc:"For a workspace."`
	Approximate bool      `json:"approximate,omitzero" doc:"The rankings may lack an entry, although each count is exact."`

	CountedSince *time.Time `json:"countedSince,omitzero" doc:"For a workspace: its figures lack an earlier release's clicks, up to then."`
}

// TopLink is a link in a ranking.
type TopLink struct {
	Code     string `json:"code"`
	Domain   string `json:"domain"`
	ShortURL string `json:"shortUrl"`
	LongURL  string `json:"longUrl"`
	Title    string `json:"title"`
	Clicks   int64  `json:"clicks" doc:"In the range."`
}

// Point is an hour or a day.
type Point struct {
	Time   time.Time `json:"time" doc:"Its start, in tz."`
	Clicks int64     `json:"clicks"`
	Bots   int64     `json:"bots"`
}

// Share is one entry of a breakdown.
type Share struct {
	Name   string `json:"name"`
	Clicks int64  `json:"clicks"`
}
