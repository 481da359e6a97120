package link

import (
	"strings"

	"ringlet/internal/link/words"
)

// ForRecipient reports whether the link is one of many that are told apart by a ref or a row of a file.
func (r *Record) ForRecipient() bool { return r.Ref != "" || r.ImportKey != "" }

// SearchedText returns the text in which a search finds the starts of words. A link for a recipient has none, which keeps it cheap to make.
func (r *Record) SearchedText() string {
	if r.Deleted || r.ForRecipient() {
		return ""
	}
	texts := append(make([]string, 0, 8), words.Address(r.LongURL), r.Title)
	for _, url := range r.otherURLs() {
		texts = append(texts, words.Address(url))
	}
	// An old record does not say where its code came from.
	if r.Origin != Generated && r.Revision != FirstRevision {
		texts = append(texts, r.Key.Code)
	}
	return strings.Join(append(texts, r.Tags...), " ")
}

// AppendSearchTerms appends the terms that release 5178fff did not keep: those of
// the destinations beside the long URL, and of the words in the [Record.SearchedText].
func (r *Record) AppendSearchTerms(terms []Term) []Term {
	for _, url := range r.otherURLs() {
		terms = append(terms, NewTerm(r.Workspace, ByURL, url))
	}
	for _, host := range r.OtherHosts() {
		terms = append(terms, NewTerm(r.Workspace, ByHost, host))
	}
	for _, key := range words.AppendKeys(make([]words.Key, 0, 32), r.SearchedText()) {
		terms = append(terms, StartTerm(r.Workspace, key))
	}
	return terms
}

// StartTerm returns the term of a workspace's links that have a word with the key.
func StartTerm(workspace string, key words.Key) Term {
	return NewTerm(workspace, byStart, key.Stem+string(rune(key.Next)))
}
