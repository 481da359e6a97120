package wire

// Verification asks what visitors of some short URLs would get.
type Verification struct {
	ShortURLs []string `json:"shortUrls" maxItems:"1000" nullable:"false" doc:"Each may have any host, whether or not its DNS points here."`
}

// Arrivals has one result for each short URL of a [Verification], in order.
type Arrivals struct {
	Results []Arrival `json:"results" nullable:"false"`
}

// Arrival is what a visitor whom no rule describes gets at a short URL, once past any password.
type Arrival struct {
	Domain   string `json:"domain" doc:"The one that answers for the host."`
	State    State  `json:"state,omitzero" doc:"A link's state, or deleted. Absent if the workspace has no link there."`
	Location string `json:"location,omitzero" doc:"Absent if the visitor is not redirected."`

	LongURL     string `json:"longUrl,omitzero"`
	Rules       []Rule `json:"rules,omitzero"`
	Split       []Side `json:"split,omitzero"`
	HasPassword bool   `json:"hasPassword,omitzero"`
	BlockedURL  string `json:"blockedUrl,omitzero" doc:"The first of the link's destinations that is on the blocklist."`
}

// StateDeleted is the state only of an [Arrival].
const StateDeleted State = "deleted"
