package link

import (
	"crypto/sha256"
	"slices"
	"strings"
	"unicode"
)

// Term names one list of a workspace's links: all of them, or those with a
// tag, a ref, a destination, a host, a word or the start of one. It is a hash,
// so that every term has one size.
type Term [16]byte

// TermKind says what a term's value is. The letters are part of the stored format.
type TermKind byte

// The kinds of term. A link is under ByURL or BySharedURL, never both, so that
// reuse does not wade through a campaign's links to the same page.
const (
	All         TermKind = 'a'
	ByTag       TermKind = 't'
	ByRef       TermKind = 'r'
	ByURL       TermKind = 'u'
	BySharedURL TermKind = 's'
	ByHost      TermKind = 'h'
	ByWord      TermKind = 'w'
	ByImportKey TermKind = 'i'
	byFormer    TermKind = 'f'
	byMend      TermKind = 'm'
	byAlias     TermKind = 'l'
	byStart     TermKind = 'p'
	// Audited is the kind of the audit log's lists, which hold events and not links.
	Audited TermKind = 'e'
)

// maxWords bounds the index entries that one title costs.
const maxWords = 16

// NewTerm returns the term for a value within a workspace.
func NewTerm(workspace string, kind TermKind, value string) Term {
	var stack [256]byte
	b := append(append(stack[:0], workspace...), 0, byte(kind))
	sum := sha256.Sum256(append(b, value...))
	return Term(sum[:16])
}

// Posting is an entry in a term's list. It is only a hint: the link may have
// changed since, or never have been stored.
type Posting struct {
	ID  ID
	Key Key
}

// Terms returns the lists that the record belongs in. A deleted link is only in those of its import key, its alias and its past.
func (r *Record) Terms() []Term {
	terms := make([]Term, 0, 16+len(r.Tags))
	add := func(kind TermKind, value string) { terms = append(terms, NewTerm(r.Workspace, kind, value)) }
	if r.ImportKey != "" {
		add(ByImportKey, r.ImportKey)
	}
	for _, workspace := range r.FormerWorkspaces {
		terms = append(terms, NewTerm(workspace, ByImportKey, r.ImportKey))
	}
	if r.Origin == Chosen && r.Key != r.Key.Lower() {
		terms = append(terms, AliasTerm(r.Key))
	}
	for _, hash := range r.Former {
		add(byFormer, hash)
	}
	if r.Deleted {
		return terms
	}
	add(All, "")
	if r.Shared {
		add(BySharedURL, r.LongURL)
	} else {
		add(ByURL, r.LongURL)
	}
	if r.Host != "" {
		add(ByHost, r.Host)
	}
	if r.Ref != "" {
		add(ByRef, r.Ref)
	}
	for _, tag := range r.Tags {
		add(ByTag, tag)
	}
	for _, word := range Words(r.Title) {
		add(ByWord, word)
	}
	return r.AppendSearchTerms(terms)
}

// TagTerms returns the terms of the record's tags.
func (r *Record) TagTerms() []Term {
	terms := make([]Term, len(r.Tags))
	for i, tag := range r.Tags {
		terms[i] = NewTerm(r.Workspace, ByTag, tag)
	}
	return terms
}

// DroppedTerms returns the terms whose postings for old must go when next
// replaces it: all of them, if next is another link.
func DroppedTerms(old, next *Record) []Term {
	if old.ID != next.ID {
		return old.Terms()
	}
	kept := next.Terms()
	return slices.DeleteFunc(old.Terms(), func(t Term) bool { return slices.Contains(kept, t) })
}

// Words returns the first distinct words of a text, in lower case, as [ByWord] has them.
func Words(text string) []string {
	var words []string
	separates := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), separates) {
		if len(words) < maxWords && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// Newest sorts postings in place, and returns the newest limit without repeats.
func Newest(postings []Posting, limit int) []Posting {
	slices.SortFunc(postings, func(a, b Posting) int { return b.ID.Compare(a.ID) })
	postings = slices.Compact(postings)
	return postings[:min(limit, len(postings))]
}
