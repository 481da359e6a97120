package source

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

var yourls = dialect{
	example: "https://y.example.org/yourls-api.php", keyName: "signature token",
	apiPath:   regexp.MustCompile(`(/admin)?/[^/]+\.php$|/admin$`),
	idMembers: []string{"shorturl", "keyword"}, urlMember: "shorturl",
	list: listYOURLS,
}

func listYOURLS(ctx context.Context, f *Fetch) error {
	path := "/yourls-api.php"
	if f.givenPath != "" && !strings.HasPrefix(f.givenPath+"/", "/admin/") && f.givenPath != "/index.php" {
		path = escapeSegments(f.givenPath) // the script may have been renamed
	}
	// A POST keeps the key out of the web server's log. Where a firewall or a redirect loses it, only GET is left.
	post := f.Key != ""
	return f.walk(ctx, func(ctx context.Context, offset, size int) (page, error) {
		got, err := f.yourlsPage(ctx, path, post, offset, size)
		if post && f.Count() == 0 && isTurnedDown(err) {
			post = false
			return f.yourlsPage(ctx, path, post, offset, size)
		}
		return got, err
	}, 2000, 3001, 10007, 50021)
}

func (f *Fetch) yourlsPage(ctx context.Context, path string, post bool, offset, size int) (page, error) {
	// The default order is by clicks, which every visit changes.
	values := url.Values{"action": {"stats"}, "filter": {"last"}, "format": {"json"},
		"start": {strconv.Itoa(offset)}, "limit": {strconv.Itoa(size)}}
	if f.Key != "" {
		values.Set("signature", f.Key)
	}
	r := request{path: path, query: values}
	if post {
		r = request{path: path, form: values}
	}
	var answer struct {
		Links numbered
		Stats *struct {
			Total count `json:"total_links"`
		}
		ErrorCode count
	}
	if err := f.api.call(ctx, r, &answer); err != nil {
		return page{}, err
	}
	if status := int(answer.ErrorCode); status != 0 { // old versions answer 200 to everything
		return page{}, &refusal{status: status, text: fmt.Sprintf("%s answered %d %s", f.Location, status, http.StatusText(status))}
	}
	if answer.Stats == nil && answer.Links == nil {
		return page{}, f.api.unexpected(notAList)
	}
	for _, link := range answer.Links {
		link["ip"] = json.RawMessage("null") // the author's address is not needed, but its column shows the format
	}
	var total count
	if answer.Stats != nil {
		total = answer.Stats.Total
	}
	return pageAt(offset, answer.Links, total), nil
}

// numbered is a list in the form {"link_1": …, "link_2": …}, or an array, as PHP writes an empty one.
type numbered []object

func (n *numbered) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return json.Unmarshal(text, (*[]object)(n))
	}
	in := json.NewDecoder(bytes.NewReader(text))
	_, _ = in.Token() // the brace, and below a name, of text that is known to be valid
	for in.More() {
		_, _ = in.Token()
		var link object
		if err := in.Decode(&link); err != nil {
			return err
		}
		*n = append(*n, link)
	}
	return nil
}
