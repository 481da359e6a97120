package wire

// TagChange is a change to the links that have a tag.
type TagChange struct {
	LongURL       *string        `json:"longUrl,omitzero"`
	ReplacePrefix *Prefix        `json:"replacePrefix,omitzero" doc:"Instead of longUrl."`
	Disabled      *bool          `json:"disabled,omitzero"`
	ExpiresAt     Optional[Time] `json:"expiresAt,omitzero" format:"date-time" doc:"Null means never."`
}

// Fields returns the names of the fields that the change sets.
func (c *TagChange) Fields() (names []string) {
	if c.Destinations() != nil {
		names = append(names, "longUrl")
	}
	if c.ExpiresAt.Given {
		names = append(names, "expiresAt")
	}
	if c.Disabled != nil {
		names = append(names, "disabled")
	}
	return names
}

// Destinations returns the URLs, or starts of URLs, that the change names.
func (c *TagChange) Destinations() []string {
	switch {
	case c.LongURL != nil:
		return []string{*c.LongURL}
	case c.ReplacePrefix != nil:
		return []string{c.ReplacePrefix.From, c.ReplacePrefix.To}
	}
	return nil
}

// TagEdit changes one page of a tag's links, or as a job all of them. Sending it again changes nothing more.
type TagEdit struct {
	LongURL       *string        `json:"longUrl,omitzero" doc:"Also for the rules and sides that led to a link's longUrl."`
	ReplacePrefix *Prefix        `json:"replacePrefix,omitzero" doc:"Instead of longUrl. Also in rules, sides and fallbacks."`
	Disabled      *bool          `json:"disabled,omitzero"`
	ExpiresAt     Optional[Time] `json:"expiresAt,omitzero" format:"date-time" doc:"Null means never."`
	TTL           *string        `json:"ttl,omitzero" doc:"Instead of expiresAt, counted from this request: so a repeat moves the expiry."`
	DryRun        bool           `json:"dryRun,omitzero"`
	Cursor        string         `json:"cursor,omitzero" doc:"The previous page's next."`
	Limit         int            `json:"limit,omitzero" minimum:"1" maximum:"1000" doc:"200 if absent."`
}

// Prefix replaces the start of the destinations that have it.
type Prefix struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// TagEdited is what was done to a page, or with dryRun what would be.
type TagEdited struct {
	Examined  int           `json:"examined"`
	Changed   int           `json:"changed"`
	Unchanged int           `json:"unchanged"`
	Failed    []EditFailure `json:"failed" nullable:"false"`
	Samples   []EditSample  `json:"samples" nullable:"false" doc:"Up to 10 of the changed links."`
	Next      *string       `json:"next" doc:"Null on the last page."`

	Fields       []string `json:"fields,omitzero" doc:"The names of the fields that change in any link."`
	Destinations int      `json:"destinations" doc:"How many different destinations the examined links had."`

	OtherDestinations int `json:"otherDestinations,omitzero" doc:"How many of them keep a rule or a side that leads elsewhere than longUrl."`

	Incomplete bool `json:"incomplete,omitzero" doc:"With partial: a region did not answer, so links may have been missed."`
}

// EditFailure is a link that was not changed. After a 503, send the page again.
type EditFailure struct {
	Code     string `json:"code"`
	Domain   string `json:"domain"`
	ShortURL string `json:"shortUrl"`
	Status   int    `json:"status"`
	Detail   string `json:"detail"`
}

// EditSample is the first destination of a link that changes, before and after.
type EditSample struct {
	ShortURL string `json:"shortUrl"`
	From     string `json:"from"`
	To       string `json:"to"`
}
