package source

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"strconv"
)

var kutt = dialect{
	example: "https://kutt.example.org", keyName: "API key", keyHeader: "X-Api-Key",
	apiPath:   regexp.MustCompile(`/api(/v2)?(/links(/admin)?)?$`),
	idMembers: []string{"id", "address", "link"}, urlMember: "link",
	list: listKutt,
}

// listKutt reads everyone's links if the key is an admin's, and otherwise its account's.
func listKutt(ctx context.Context, f *Fetch) error {
	const everyones, own = "/api/v2/links/admin", "/api/v2/links"
	path := everyones
	err := f.walk(ctx, func(ctx context.Context, offset, size int) (page, error) {
		got, err := f.kuttPage(ctx, path, offset, size)
		if path == everyones && f.Count() == 0 && isTurnedDown(err) {
			path = own
			return f.kuttPage(ctx, path, offset, size)
		}
		return got, err
	}, 50, 47, 43, 41, 37)
	if err == nil && path == own {
		f.Warning(errors.New("unless the key is an admin's, Kutt gives only its account's links: none of others, and no anonymous ones"))
	}
	return err
}

func (f *Fetch) kuttPage(ctx context.Context, path string, offset, size int) (page, error) {
	var answer struct {
		Data  []object
		Total count
	}
	// Kutt 2 has no list for admins, but gives them everyone's links with all=true.
	query := url.Values{"skip": {strconv.Itoa(offset)}, "limit": {strconv.Itoa(size)}, "all": {"true"}}
	if err := f.api.call(ctx, request{path: path, query: query}, &answer); err != nil {
		return page{}, err
	}
	if answer.Data == nil {
		return page{}, f.api.unexpected(notAList)
	}
	for _, link := range answer.Data {
		tidyKutt(link)
	}
	return pageAt(offset, answer.Data, answer.Total), nil
}

// tidyKutt makes a link of the admins' list, which is meant for a web page, like one of an account's.
func tidyKutt(link object) {
	for _, name := range []string{"email", "user_id", "domain_id", "uuid", "relative_created_at", "relative_expire_in"} {
		delete(link, name)
	}
	if visits, ok := link["visit_count"]; ok {
		link["visit_count"] = bytes.ReplaceAll(visits, []byte(","), nil)
	}
	var parts object
	if json.Unmarshal(link["link"], &parts) == nil && parts["url"] != nil {
		link["link"] = parts["url"]
	}
}
