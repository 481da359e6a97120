package protocol

import "ringlet/internal/link"

// The names of the documents that every edge holds.
const (
	// DocumentSite is a [Site].
	DocumentSite = "site"
	// DocumentBlocks is a list of the blocked hosts.
	DocumentBlocks = "blocks"
	// DocumentMends is a list of [Mend].
	DocumentMends = "mends"
)

// Site is the domains as visitors get them.
type Site struct {
	Default Domain            `json:"default"`
	ByHost  map[string]Domain `json:"byHost"`
	// AppFiles stand apart, since several hosts share them.
	AppFiles map[link.DomainID]AppFiles `json:"appFiles"`
}

// Domain is what a visit needs of a domain.
type Domain struct {
	ID              link.DomainID `json:"id"`
	Name            string        `json:"name"`
	RootURL         string        `json:"rootUrl,omitzero"`
	NotFoundURL     string        `json:"notFoundUrl,omitzero"`
	NotFoundMessage string        `json:"notFoundMessage,omitzero"`
	Removed         bool          `json:"removed,omitzero"`
}

// AppFiles are a domain's files for Apple and Android.
type AppFiles struct {
	Apple   string `json:"apple,omitzero"`
	Android string `json:"android,omitzero"`
}

// Mend says which links a mend covers. What it does to them is left out, since that may be where a link with a password leads.
type Mend struct {
	Workspace string `json:"workspace"`
	Tag       string `json:"tag"`
	Number    int64  `json:"number"`
}
