package rig

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

const linksPath = "/api/v1/links"

// Fields is the JSON body of a create or an edit.
type Fields map[string]any

// Link is a link as the API shows it. It is declared here, not imported, so
// that a change to the product's JSON breaks the tests.
type Link struct {
	Code      string    `json:"code"`
	ShortURL  string    `json:"shortUrl"`
	LongURL   string    `json:"longUrl"`
	Domain    string    `json:"domain"`
	Title     string    `json:"title"`
	Tags      []string  `json:"tags"`
	Ref       string    `json:"ref"`
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt"`
	Redirect  int       `json:"redirect"`
	Disabled  bool      `json:"disabled"`

	ClicksUsed int64 `json:"clicksUsed"`
}

// NewURL returns a destination that no other link has.
func NewURL() string { return "https://example.com/" + rand.Text() }

// Create makes a link, or returns the one that was reused.
func (c *Client) Create(fields Fields) (Link, error) {
	var made Link
	err := c.Call(http.MethodPost, linksPath, fields, &made, http.StatusCreated, http.StatusOK)
	return made, err
}

// Batch makes links in one request. If some are refused, it returns the
// others along with a [*StatusError] for the first refusal.
func (c *Client) Batch(links []Fields) ([]Link, error) {
	var answer struct {
		Results []struct {
			Status int
			Link   Link
			Error  json.RawMessage
		}
	}
	if err := c.Call(http.MethodPost, linksPath+"/batch", Fields{"links": links}, &answer, http.StatusOK); err != nil {
		return nil, err
	}
	if len(answer.Results) != len(links) {
		detail := fmt.Sprintf("%d results for %d links", len(answer.Results), len(links))
		return nil, &StatusError{Request: "batch", Status: http.StatusOK, Detail: detail}
	}
	var made []Link
	var refusal error
	for i, result := range answer.Results {
		if result.Status == http.StatusCreated || result.Status == http.StatusOK {
			made = append(made, result.Link)
		} else if refusal == nil {
			refusal = newStatusError(fmt.Sprintf("batch item %d", i), result.Status, result.Error)
		}
	}
	return made, refusal
}

// Get reads a link through the API.
func (c *Client) Get(code string) (Link, error) {
	var found Link
	err := c.Call(http.MethodGet, linkPath(code), nil, &found, http.StatusOK)
	return found, err
}

// Edit changes a link.
func (c *Client) Edit(code string, fields Fields) (Link, error) {
	var edited Link
	err := c.Call(http.MethodPatch, linkPath(code), fields, &edited, http.StatusOK)
	return edited, err
}

// Delete deletes a link.
func (c *Client) Delete(code string) error {
	return c.Call(http.MethodDelete, linkPath(code), nil, nil, http.StatusNoContent)
}

// List returns every page of the list of links.
func (c *Client) List() ([]Link, error) {
	var all []Link
	for query := (url.Values{"limit": {"1000"}}); ; {
		var page struct {
			Links []Link
			Next  string
		}
		if err := c.Call(http.MethodGet, linksPath+"?"+query.Encode(), nil, &page, http.StatusOK); err != nil {
			return nil, err
		}
		all = append(all, page.Links...)
		switch page.Next {
		case "":
			return all, nil
		case query.Get("cursor"):
			return nil, errors.New("the list's cursor does not advance")
		}
		query.Set("cursor", page.Next)
	}
}

// Visit opens a short link, and returns the status and Location of the answer.
func (c *Client) Visit(code string) (status int, location string, err error) {
	visitor := Client{URL: c.URL, header: http.Header{}, http: c.http}
	res, err := visitor.Do(http.MethodGet, "/"+code, nil)
	return res.Status, res.Header.Get("Location"), err
}

// Redirects returns an error unless code answers 302 with the given destination.
func (c *Client) Redirects(code, longURL string) error {
	status, location, err := c.Visit(code)
	if err == nil && (status != http.StatusFound || location != longURL) {
		return fmt.Errorf("/%s answers %d %q, want 302 %q", code, status, location, longURL)
	}
	return err
}

// Answers returns an error unless opening code gives the wanted status.
func (c *Client) Answers(code string, want int) error {
	status, _, err := c.Visit(code)
	if err == nil && status != want {
		return fmt.Errorf("/%s answers %d, want %d", code, status, want)
	}
	return err
}

func linkPath(code string) string { return linksPath + "/" + url.PathEscape(code) }
