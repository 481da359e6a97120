package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
)

// These operations are only described here. Package redirect answers them.

func visit(id, path, summary string) *huma.Operation {
	return visitorOperation(id, http.MethodGet, path, summary, []string{"301", "302", "307", "308"}, map[string]string{
		"200": "A form to post to the same URL: for a link's password, or for a bot or a prefetch of a link with maxClicks",
		"429": "Too many unknown codes",
		"503": "The store did not answer; for a link with maxClicks, a majority of its replicas",
	})
}

func submitForm() *huma.Operation {
	op := visitorOperation("submitForm", http.MethodPost, "/{code}", "Open a link that has a password or maxClicks", []string{"303"},
		map[string]string{
			"400": "The password is missing",
			"403": "The password is wrong",
			"405": "The link has neither, and is no 307 or 308",
			"429": "Too many wrong passwords, or unknown codes",
			"503": "The store did not answer, or the node has too many passwords to check",
		})
	op.Description = "The textbook spellings take it too."
	form := &huma.MediaType{Schema: &huma.Schema{
		Type: huma.TypeObject, Properties: map[string]*huma.Schema{"password": {Type: huma.TypeString, Format: "password"}},
	}}
	op.RequestBody = &huma.RequestBody{
		Content: map[string]*huma.MediaType{"application/x-www-form-urlencoded": form, "multipart/form-data": form},
	}
	return op
}

// visitorOperation takes the statuses of an operation's redirects, and the meanings of those pages that are its own.
func visitorOperation(id, method, path, summary string, redirects []string, pages map[string]string) *huma.Operation {
	text := &huma.Schema{Type: huma.TypeString}
	op := &huma.Operation{
		OperationID: id, Method: method, Path: path, Summary: summary, Tags: []string{"Visitors"},
		Parameters: []*huma.Param{{Name: "code", In: "path", Required: true, Schema: text}},
		Responses:  map[string]*huma.Response{},
	}
	for _, status := range redirects {
		op.Responses[status] = &huma.Response{Description: "The destination", Headers: map[string]*huma.Header{"Location": {Schema: text}}}
	}
	pages["404"] = "Unknown, or not yet started"
	pages["410"] = "Expired, used up, disabled, deleted, blocked or on a removed domain"
	for status, meaning := range pages {
		op.Responses[status] = &huma.Response{Description: meaning, Content: map[string]*huma.MediaType{"text/html": {Schema: text}}}
	}
	return op
}
