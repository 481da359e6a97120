package wire

// MaxPasswords is how many different passwords one batch or import may have. Each is slow to hash.
const MaxPasswords = 100

// NewLinks asks for several links.
type NewLinks struct {
	Links []NewLink `json:"links" maxItems:"1000" nullable:"false"`
}

// Import brings in links from elsewhere. Sending it again makes no more.
type Import struct {
	Links  []ImportRow `json:"links" maxItems:"1000" nullable:"false"`
	DryRun bool        `json:"dryRun,omitzero" doc:"Answer as an import would, and store nothing."`
	Job    string      `json:"job,omitzero" doc:"The import job that the rows belong to, so that they can be undone."`
}

// ImportRow is a link to import. The fields that a [NewLink] has too mean the same.
type ImportRow struct {
	LongURL        string         `json:"longUrl"`
	Code           string         `json:"code,omitzero" doc:"Kept exactly. It may hold / and Unicode, up to 250 bytes."`
	Key            string         `json:"key,omitzero" doc:"Required without a code: the same key always gives the same link."`
	CreatedAt      Optional[Time] `json:"createdAt,omitzero" format:"date-time"`
	Disabled       bool           `json:"disabled,omitzero"`
	ImportedClicks int64          `json:"importedClicks,omitzero"`
	ClicksUsed     int64          `json:"clicksUsed,omitzero" doc:"How many of maxClicks were used up where the link comes from."`
	Style          string         `json:"style,omitzero" enum:"snowflake,compact"`
	Domain         string         `json:"domain,omitzero"`
	Title          string         `json:"title,omitzero"`
	Tags           []string       `json:"tags,omitzero" maxItems:"20"`
	Ref            string         `json:"ref,omitzero"`
	ExpiresAt      Optional[Time] `json:"expiresAt,omitzero" format:"date-time" doc:"May be past. With a code and no expiry, never."`
	TTL            *string        `json:"ttl,omitzero"`
	Redirect       *int           `json:"redirect,omitzero" enum:"301,302,307,308"`
	Settings

	Update []string `json:"update,omitzero" doc:"Fields that the code's link is to take from the row, if an import made it."`
	ETag   string   `json:"etag,omitzero" doc:"From an export. If it is the link's own, an update leaves the totals."`

	Campaign   []string `json:"campaign,omitzero" maxItems:"20" doc:"Tags. Only a link that has them all is updated, or is in sameRef."`
	Existing   Existing `json:"existing,omitzero" enum:"update,keep" doc:"For a code that has a link. Without it, another longUrl is a 409."`
	FormerKeys []string `json:"formerKeys,omitzero" maxItems:"4" doc:"Keys that the row may have had before. A dry run looks under them too."`
	FormerRef  string   `json:"formerRef,omitzero" doc:"A dry run looks for this ref if no link of the campaign has the row's."`
}

// BatchResults has one result for each link asked for, in order.
type BatchResults struct {
	Results []BatchResult `json:"results" nullable:"false"`
}

// BatchResult is what a single create would have answered: 201 for a new link, 200 for one that was there, or an error.
type BatchResult struct {
	Status int      `json:"status" example:"201"`
	Link   *Link    `json:"link,omitzero"`
	Error  *Problem `json:"error,omitzero"`
	RowMatch
}

// RowMatch is how a row of an import compares with the links that are there.
type RowMatch struct {
	Updated   bool       `json:"updated,omitzero" doc:"The link is changed."`
	Replaces  bool       `json:"replaces,omitzero" doc:"The update does more than give a ref to a link that has none."`
	Before    *RowValues `json:"before,omitzero" doc:"What an updated link had, if the caller may read links."`
	Stale     bool       `json:"stale,omitzero" doc:"The link's destination was edited after the row gave it, and stays."`
	Outside   bool       `json:"outside,omitzero" doc:"The row's code has a link that is not in its campaign. It is not updated."`
	FormerKey bool       `json:"formerKey,omitzero" doc:"In a dry run: the link was made under another key. Send the row with its code."`
	SameRef   []*Link    `json:"sameRef,omitzero" doc:"In a dry run of a new row: up to 10 of the campaign's links with its ref."`

	SameRefCount int `json:"sameRefCount,omitzero" doc:"Their number, in place of sameRef, if the caller may not read links."`
}

// RowValues are the fields of a link that a row can update.
type RowValues struct {
	LongURL string `json:"longUrl"`
	Ref     string `json:"ref"`
}

// Recipients is what became of up to 5,000 rows of a recipient file.
type Recipients struct {
	Columns        []string      `json:"columns" nullable:"false"`
	URLColumn      string        `json:"urlColumn" doc:"Empty if a dry run could not tell; it then checks no rows."`
	RefColumn      string        `json:"refColumn"`
	IgnoredColumns []string      `json:"ignoredColumns" nullable:"false" doc:"The columns of which nothing is stored."`
	Rows           int           `json:"rows" doc:"In the whole file."`
	Created        int           `json:"created"`
	Existing       int           `json:"existing"`
	Updated        int           `json:"updated" doc:"Rows with a short link that gets another destination or ref."`
	Problems       []LineMessage `json:"problems" nullable:"false" doc:"The rows that got no link."`
	Warnings       []LineMessage `json:"warnings" nullable:"false"`
	CSV            string        `json:"csv" doc:"These rows with a shortUrl column, and the header if from is 0. Join the pieces."`
	Next           *int          `json:"next" doc:"The from of the next call, or null at the end."`
}

// LineMessage is a remark on a line of a file.
type LineMessage struct {
	Line   int    `json:"line"`
	Detail string `json:"detail"`
}
