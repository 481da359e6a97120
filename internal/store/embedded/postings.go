package embedded

import (
	"bytes"
	"slices"

	"ringlet/internal/link"
)

// posting is a row that is to be written.
type posting struct{ key, link []byte }

// appendPostings appends those of the link in a row.
func appendPostings(postings []posting, row []byte, id link.ID, terms []link.Term) []posting {
	postings = slices.Grow(postings, len(terms))
	for _, term := range terms {
		postings = append(postings, posting{postingKey(term, id), row[1:]})
	}
	return postings
}

// post writes postings in order, since the memtable then looks for each one's place from that of the last.
func (b batch) post(postings []posting) {
	slices.SortFunc(postings, func(a, b posting) int { return bytes.Compare(a.key, b.key) })
	for _, p := range postings {
		b.set(p.key, p.link)
	}
}
