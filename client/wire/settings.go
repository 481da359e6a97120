package wire

// Settings are the optional fields of a link. They are spelled alike in a link, a create, an edit and an import.
// One that is absent has its default, or in an edit stays as it is. Null clears one, and false a switch.
//
// A setting added here and in internal/link/settings.go reaches the API, the client, the command line, import and export.
type Settings struct {
	CDNTTL       Optional[string] `json:"cdnTtl,omitzero" doc:"How long a CDN may keep the redirect: such as 5m, off, or default."`
	StartsAt     Optional[Time]   `json:"startsAt,omitzero" format:"date-time" doc:"Until then the link answers 404."`
	FallbackURL  Optional[string] `json:"fallbackUrl,omitzero" doc:"Where the link leads once it has expired."`
	ForwardQuery Optional[bool]   `json:"forwardQuery,omitzero" doc:"Adds a visit's query to the destination."`

	Rules     Optional[[]Rule] `json:"rules,omitzero" doc:"Up to 50. The first that matches a visitor gives the destination."`
	Split     Optional[[]Side] `json:"split,omitzero" doc:"2 to 10 destinations that share the visitors whom no rule matches."`
	Password  Optional[string] `json:"password,omitzero" writeOnly:"true" doc:"Visitors must give it first. Up to 256 bytes; never shown."`
	MaxClicks Optional[int64]  `json:"maxClicks,omitzero" doc:"How many people get through. After that the link is as if expired."`
}
