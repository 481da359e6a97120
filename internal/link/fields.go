package link

import (
	"net/http"
	"slices"
	"strings"
	"unicode"
)

// Limits on a link's fields.
const (
	MaxTitleBytes = 512
	MaxRefBytes   = 256
	MaxTags       = 20
	MaxTagBytes   = 64
)

// CheckTitle refuses a title that is too long.
func CheckTitle(title string) error {
	return checkLength("title", title, MaxTitleBytes)
}

// CheckRef refuses a ref that is too long or not a single line.
func CheckRef(ref string) error { return checkLabel("ref", ref, MaxRefBytes) }

// CleanTags returns the tags trimmed and without repeats, in the order given.
func CleanTags(tags []string) ([]string, error) {
	if len(tags) > MaxTags {
		return nil, Invalidf("tags: %d is more than the limit of %d tags", len(tags), MaxTags)
	}
	var clean []string
	for _, tag := range tags {
		tag = strings.TrimSpace(tag)
		if tag == "" {
			return nil, Invalidf("tags: a tag is empty; remove it")
		}
		if err := checkLabel("tags", tag, MaxTagBytes); err != nil {
			return nil, err
		}
		if !slices.Contains(clean, tag) {
			clean = append(clean, tag)
		}
	}
	return clean, nil
}

// CheckRedirect refuses a status that a link cannot answer with.
func CheckRedirect(status int) error {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return nil
	}
	return Invalidf("redirect: %d is not one of 301, 302, 307 and 308", status)
}

func checkLabel(field, text string, limit int) error {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return Invalidf("%s: has a control character; remove it", field)
	}
	return checkLength(field, text, limit)
}

func checkLength(field, text string, limit int) error {
	if len(text) > limit {
		return Invalidf("%s: %d bytes is longer than the limit of %d bytes", field, len(text), limit)
	}
	return nil
}
