package wire

// Rule sends the visitors that it describes to a destination of their own.
type Rule struct {
	When    When   `json:"when" doc:"At least one condition. All that are given must hold."`
	LongURL string `json:"longUrl"`
}

// When describes visitors. A list holds if any of its entries does.
type When struct {
	Country  []string          `json:"country,omitzero" nullable:"false" doc:"ISO codes, such as DE."`
	OS       []string          `json:"os,omitzero" nullable:"false" enum:"ios,android,windows,macos,linux,chromeos"`
	Device   []string          `json:"device,omitzero" nullable:"false" enum:"mobile,tablet,desktop,tv"`
	Language []string          `json:"language,omitzero" nullable:"false" doc:"The visitor's first choice. de matches de-AT."`
	Network  []string          `json:"network,omitzero" nullable:"false" doc:"CIDRs. This is routing, not access control."`
	Query    map[string]string `json:"query,omitzero" doc:"The value that each named parameter must have."`
	After    Time              `json:"after,omitzero" format:"date-time" doc:"From this time on."`
	Before   Time              `json:"before,omitzero" format:"date-time" doc:"Until this time."`
}

// Side is one destination of a split.
type Side struct {
	LongURL string `json:"longUrl"`
	Weight  int    `json:"weight" doc:"From 1 to 10,000. A side's share of visitors is its share of all the weights."`
}

// Trial asks where a visitor would go. It changes nothing, and counts no click.
type Trial struct {
	Code   string       `json:"code,omitzero" doc:"A link to try. Without it, edit describes a new one."`
	Domain string       `json:"domain,omitzero" doc:"The default domain if absent."`
	Edit   LinkEdit     `json:"edit,omitzero" doc:"Changes to try before they are saved."`
	As     TrialVisitor `json:"as,omitzero"`
}

// TrialVisitor describes a visitor. What is left out is unknown, and matches no condition.
type TrialVisitor struct {
	Country  string `json:"country,omitzero" doc:"An ISO code. If absent, that of the address."`
	OS       string `json:"os,omitzero" enum:"ios,android,windows,macos,linux,chromeos"`
	Device   string `json:"device,omitzero" enum:"mobile,tablet,desktop,tv"`
	Language string `json:"language,omitzero" example:"de-AT"`
	Address  string `json:"address,omitzero" doc:"An IP address."`
	Query    string `json:"query,omitzero" example:"source=qr" doc:"What follows the ? in the short URL."`
	At       Time   `json:"at,omitzero" format:"date-time" doc:"Now if absent."`
}

// TrialResult says what the visitor of a [Trial] would meet.
type TrialResult struct {
	State State `json:"state" enum:"active,scheduled,expired,fallback,disabled,blocked,domain-removed,used-up"`
	Rule  *int  `json:"rule,omitzero" doc:"The rule that matched, counted from 0. Absent if none did."`

	Destinations []TrialDestination `json:"destinations" nullable:"false" doc:"One, or the sides of a split. None if the link leads nowhere."`

	AsksPassword bool `json:"asksPassword,omitzero" doc:"The visitor must give the password first."`
	UsesClick    bool `json:"usesClick,omitzero" doc:"The visit would use up one of maxClicks."`
}

// TrialDestination is where a visitor may be sent.
type TrialDestination struct {
	LongURL string  `json:"longUrl" doc:"With the visit's query, if the link forwards it."`
	Share   float64 `json:"share" doc:"Of such visitors, from 0 to 1."`
	Blocked bool    `json:"blocked,omitzero" doc:"Its host is blocked, so these visitors get a page that says so."`
}
