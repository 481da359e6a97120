package wire

// Existing says what a changed row does if its recipient has a link in the campaign.
type Existing string

// The row gives the link its destination and ref, leaves it as it is, or gets a second link.
const (
	ExistingUpdate Existing = "update"
	ExistingKeep   Existing = "keep"
	ExistingNew    Existing = "new"
)

// CampaignSettings are what a campaign's links were made with. Those that are absent are the server's defaults.
type CampaignSettings struct {
	Domain    string         `json:"domain,omitzero"`
	Style     string         `json:"style,omitzero" enum:"snowflake,compact"`
	ExpiresAt Optional[Time] `json:"expiresAt,omitzero" format:"date-time" doc:"Null means never. It may be past."`
	MaxClicks int64          `json:"maxClicks,omitzero" doc:"If they all have the same limit."`
}

// Upload is what a job has found in a recipient file, and done with it.
type Upload struct {
	Columns   []Column `json:"columns" nullable:"false"`
	URLColumn string   `json:"urlColumn" doc:"Empty if a dry run could not tell; it then checks no rows."`
	RefColumn string   `json:"refColumn"`
	Workbook  bool     `json:"workbook" doc:"The file is a workbook, and so is the result unless CSV is asked for."`

	Created  int `json:"created" doc:"Rows that get a new link."`
	Existing int `json:"existing" doc:"Rows that have a link already, which stays as it is."`
	Updated  int `json:"updated" doc:"Rows whose link gets another destination or ref."`
	Repeated int `json:"repeated" doc:"Changed rows whose ref has a link in the campaign. Without existing, any such row stops the upload."`

	Samples  []RowChange   `json:"samples" nullable:"false" doc:"Up to 10 of the updated and repeated rows."`
	Warnings []LineMessage `json:"warnings" nullable:"false" doc:"The first 100."`

	Domain    string `json:"domain" doc:"That of the new links, as given or as the campaign has it. So are style, expiresAt and maxClicks."`
	Style     string `json:"style"`
	ExpiresAt *Time  `json:"expiresAt" format:"date-time"`
	MaxClicks int64  `json:"maxClicks,omitzero"`
}

// Column is a column of a recipient file.
type Column struct {
	Name    string `json:"name"`
	Field   string `json:"field,omitzero" doc:"The field of a link that it can fill, if any, such as longUrl, ref, title or tags."`
	Used    bool   `json:"used" doc:"If not, nothing of it is stored in the links."`
	Example string `json:"example,omitzero" doc:"Its first value."`

	Undecided bool `json:"undecided,omitzero" doc:"It holds passwords, and stops the upload until ignore or use names it."`
}

// RowChange is a link before and after a row's change.
type RowChange struct {
	Line int `json:"line"`
	EditSample
	FromRef string `json:"fromRef"`
	ToRef   string `json:"toRef"`
}
