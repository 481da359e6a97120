package wire

// Domain is a short domain as the API shows it.
type Domain struct {
	Name            string `json:"name"`
	Default         bool   `json:"default" doc:"The default domain answers for every host that is not another."`
	URL             string `json:"url" doc:"What its short URLs start with."`
	RootURL         string `json:"rootUrl" doc:"Where / leads; /-/ is the web app. Empty: that on the default domain, else not found."`
	NotFoundURL     string `json:"notFoundUrl" doc:"Where unknown codes lead. Empty means a page."`
	NotFoundMessage string `json:"notFoundMessage" doc:"The text of that page. Empty means Ringlet's own."`

	AppleAppSiteAssociation JSON `json:"appleAppSiteAssociation,omitzero" doc:"The file for iOS apps. Absent if there is none."`
	AssetLinks              JSON `json:"assetLinks,omitzero" doc:"The file for Android apps. Absent if there is none."`

	Workspaces []string `json:"workspaces" nullable:"false" doc:"Those that may make links on it. Empty means all."`
	Allowed    bool     `json:"allowed" doc:"Whether the caller's workspace may."`
	Blocked    []string `json:"blocked" nullable:"false" enum:"rootUrl,notFoundUrl" doc:"Those that lead to a blocked host."`
	ETag       string   `json:"etag" doc:"Send it as If-Match."`

	Certificate *Certificate `json:"certificate,omitzero" doc:"Absent unless the server has --acme."`
}

// Domains lists the default domain, and then the others by name.
type Domains struct {
	Domains []*Domain `json:"domains" nullable:"false"`
}

// NewDomain asks for a domain.
type NewDomain struct {
	Name string `json:"name" example:"go.example.com"`
	DomainEdit
}

// DomainEdit changes the fields that are present. An empty string clears one.
type DomainEdit struct {
	RootURL         *string `json:"rootUrl,omitzero"`
	NotFoundURL     *string `json:"notFoundUrl,omitzero"`
	NotFoundMessage *string `json:"notFoundMessage,omitzero"`

	Workspaces *[]string `json:"workspaces,omitzero" doc:"Replaces those that may make links on it. Empty means all."`

	AppleAppSiteAssociation Optional[JSON] `json:"appleAppSiteAssociation,omitzero" doc:"The file for iOS apps. Null clears it."`
	AssetLinks              Optional[JSON] `json:"assetLinks,omitzero" doc:"The file for Android apps. Null clears it."`
}

// JSON is the text of a JSON value. It is sent as that value, and not as a string.
type JSON string

// MarshalJSON returns the text.
func (j JSON) MarshalJSON() ([]byte, error) {
	if j == "" {
		return []byte("null"), nil
	}
	return []byte(j), nil
}

// UnmarshalJSON keeps the text. Null leaves it empty.
func (j *JSON) UnmarshalJSON(data []byte) error {
	*j = JSON(data)
	if *j == "null" {
		*j = ""
	}
	return nil
}
