package link

import "slices"

// ByClicked is the kind of the list of a tag's links that a person has opened. A record does not say
// whether it belongs there, so the stores post it when its clicks arrive.
const ByClicked TermKind = 'c'

// ClickedTerms returns the lists that the record belongs in once a person has opened it, one for each tag.
func (r *Record) ClickedTerms() []Term {
	if r.Deleted {
		return nil
	}
	terms := make([]Term, len(r.Tags))
	for i, tag := range r.Tags {
		terms[i] = NewTerm(r.Workspace, ByClicked, tag)
	}
	return terms
}

// ClickedChange returns the lists of clicked links that old leaves when next replaces it, and whether it enters any.
func ClickedChange(old, next *Record) (dropped []Term, gained bool) {
	before := old.ClickedTerms()
	if old.ID != next.ID {
		return before, false
	}
	after := next.ClickedTerms()
	gained = slices.ContainsFunc(after, func(t Term) bool { return !slices.Contains(before, t) })
	return slices.DeleteFunc(before, func(t Term) bool { return slices.Contains(after, t) }), gained
}

// ImportedTerms returns the terms of the tags whose imported clicks include the record's.
func (r *Record) ImportedTerms() []Term {
	if r.Deleted || r.ImportedClicks == 0 {
		return nil
	}
	return r.TagTerms()
}
