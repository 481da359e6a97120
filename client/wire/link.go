package wire

import (
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// State is what a visitor of a link would meet now.
type State string

// The states of a link.
const (
	StateActive        State = "active"
	StateScheduled     State = "scheduled"
	StateExpired       State = "expired"
	StateFallback      State = "fallback"
	StateDisabled      State = "disabled"
	StateBlocked       State = "blocked"
	StateDomainRemoved State = "domain-removed"
	StateUsedUp        State = "used-up"
)

// Link is a link as the API shows it.
type Link struct {
	Code      string     `json:"code"`
	ShortURL  string     `json:"shortUrl"`
	LongURL   string     `json:"longUrl"`
	Domain    string     `json:"domain"`
	Title     string     `json:"title"`
	Tags      []string   `json:"tags" nullable:"false"`
	Ref       string     `json:"ref"`
	CreatedAt time.Time  `json:"createdAt"`
	ExpiresAt *time.Time `json:"expiresAt" doc:"Null if the link never expires."`
	Redirect  int        `json:"redirect" enum:"301,302,307,308"`
	Disabled  bool       `json:"disabled"`

	State State `json:"state" enum:"active,scheduled,expired,fallback,disabled,blocked,domain-removed,used-up" doc:"What a visitor meets now."`
	Settings
	HasPassword bool   `json:"hasPassword"`
	ClicksUsed  *int64 `json:"clicksUsed,omitzero" doc:"With maxClicks: how many are used up."`

	Clicks         *int64 `json:"clicks,omitzero" doc:"Visits by people, of all time. Absent from the answer to a create."`
	ImportedClicks int64  `json:"importedClicks,omitzero" doc:"What another shortener had counted."`

	FirstClickAt *time.Time `json:"firstClickAt,omitzero" doc:"By a person, to the quarter of an hour or better, as is lastClickAt."`
	LastClickAt  *time.Time `json:"lastClickAt,omitzero"`

	FallbackBlocked bool `json:"fallbackBlocked,omitzero" doc:"The fallbackUrl is on a blocked host, so visitors are not sent there."`

	BlockedURLs []string `json:"blockedUrls,omitzero" doc:"Those destinations of the rules and the split that are on a blocked host."`

	Workspace string     `json:"workspace"`
	CreatedBy *Actor     `json:"createdBy,omitzero" doc:"Absent if it was not recorded, as are updatedBy and updatedAt."`
	UpdatedBy *Actor     `json:"updatedBy,omitzero" doc:"Who changed it last, or else made it."`
	UpdatedAt *time.Time `json:"updatedAt,omitzero"`
	ETag      string     `json:"etag" doc:"As in the header ETag, with its quotes. Send it as If-Match."`

	// Only is for the server, which shows less to a key that may not read links. Unless nil, it names the fields to write.
	Only []string `json:"-"`
}

// MarshalJSONTo writes the link, or those fields of it that Only names.
func (l *Link) MarshalJSONTo(e *jsontext.Encoder) error {
	type whole Link
	if l.Only == nil {
		return json.MarshalEncode(e, (*whole)(l))
	}
	text, err := json.Marshal((*whole)(l))
	if err != nil {
		return err
	}
	var fields map[string]jsontext.Value
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}
	maps.DeleteFunc(fields, func(name string, _ jsontext.Value) bool { return !slices.Contains(l.Only, name) })
	return json.MarshalEncode(e, fields, json.Deterministic(true))
}

// NewLink asks for a link. If it has nothing but LongURL, the answer may be a link that exists.
type NewLink struct {
	LongURL   string         `json:"longUrl" example:"https://example.com/spring-sale" doc:"The destination, up to 8 KiB."`
	Alias     string         `json:"alias,omitzero" doc:"A chosen code: 1 to 100 letters, digits, - and _, and . inside."`
	Style     string         `json:"style,omitzero" enum:"snowflake,compact" doc:"The style of a generated code: 9 or 7 characters."`
	Domain    string         `json:"domain,omitzero" doc:"The default domain if absent."`
	Title     string         `json:"title,omitzero" doc:"Up to 512 bytes."`
	Tags      []string       `json:"tags,omitzero" maxItems:"20" doc:"Each up to 64 bytes."`
	Ref       string         `json:"ref,omitzero" doc:"Your own ID for the link, up to 256 bytes."`
	ExpiresAt Optional[Time] `json:"expiresAt,omitzero" format:"date-time" doc:"Null means never, even if the server has a default."`
	TTL       *string        `json:"ttl,omitzero" doc:"Instead of expiresAt: 90s, 12h or 30d."`
	Redirect  *int           `json:"redirect,omitzero" enum:"301,302,307,308" doc:"302 if absent."`
	Reuse     *bool          `json:"reuse,omitzero" doc:"False makes a new link even for a bare longUrl that has one."`
	Settings
	Replace bool `json:"replace,omitzero" doc:"Lets the alias replace this workspace's expired or used-up link, whose clicks go with it."`
}

// LinkEdit changes the fields that are present.
type LinkEdit struct {
	LongURL   *string        `json:"longUrl,omitzero"`
	Title     *string        `json:"title,omitzero" doc:"An empty string removes it."`
	Tags      *[]string      `json:"tags,omitzero" maxItems:"20" doc:"Replaces all tags."`
	Ref       *string        `json:"ref,omitzero" doc:"An empty string removes it."`
	ExpiresAt Optional[Time] `json:"expiresAt,omitzero" format:"date-time" doc:"Null means never."`
	TTL       *string        `json:"ttl,omitzero" doc:"Instead of expiresAt, counted from now: 90s, 12h or 30d."`
	Redirect  *int           `json:"redirect,omitzero" enum:"301,302,307,308"`
	Disabled  *bool          `json:"disabled,omitzero" doc:"A disabled link answers 410."`
	Settings
}

// LinkPage is part of a listing, newest first.
type LinkPage struct {
	Links []*Link `json:"links" nullable:"false"`
	Next  *string `json:"next" doc:"Null on the last page. A page may be short although more follows."`

	Incomplete bool `json:"incomplete,omitzero" doc:"With partial: a region did not answer, so links may be missing."`
	GaveUp     bool `json:"gaveUp,omitzero" doc:"So few links matched that the search stopped early. It goes on from next."`

	Unlisted []UnlistedLink `json:"unlisted,omitzero" doc:"On the first page: links that q names, but that no list of this workspace has."`
}

// UnlistedLink is a deleted link or, for an operator, one of another workspace.
type UnlistedLink struct {
	Code      string `json:"code"`
	Domain    string `json:"domain"`
	ShortURL  string `json:"shortUrl"`
	Workspace string `json:"workspace"`
	Deleted   bool   `json:"deleted"`
}
