package protocol

// An edge adds these headers to a request that it passes on. The origin believes them only with the key.
const (
	// HeaderPrefix begins them all.
	HeaderPrefix = HeaderName + "-"
	HeaderKey    = HeaderPrefix + "Key"
	// HeaderHost has the visitor's Host, since the request's own is the origin's.
	HeaderHost    = HeaderPrefix + "Host"
	HeaderAddress = HeaderPrefix + "Address"
	// HeaderCountry has the country that a proxy in front of the edge has claimed, if any.
	HeaderCountry = HeaderPrefix + "Country"
	// HeaderHTTPS says that the request came to the edge's plain port. It has the host and port of the other one.
	HeaderHTTPS = HeaderPrefix + "Https"
	// HeaderArrival is for a probe of "ringlet domain check". It has a [probes.Arrival] at the edge, in JSON.
	HeaderArrival = HeaderPrefix + "Arrival"
)

// HeaderVerdict is in the answer to a passed request. A proxy's own answer lacks it, as does one from a release without edges.
const HeaderVerdict = HeaderPrefix + "Verdict"

// The values of [HeaderVerdict].
const (
	// Accepted marks an answer that is meant for the visitor.
	Accepted = "accepted"
	// Refused marks one that is about the edge. Nothing was done.
	Refused = "refused"
)
