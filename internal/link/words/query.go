package words

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// These bound the lists that one query reads. Its other words are only checked against the links.
const (
	maxKeys  = 12
	maxStems = 2
)

// Query is the words that someone searches for.
type Query struct {
	words []string
	// whole says that the words are single letters or digits, which start too many words to look for those.
	whole bool
}

// ParseQuery reads a query.
func ParseQuery(text string) Query {
	q := Query{words: Split(text)}
	q.whole = !slices.ContainsFunc(q.words, func(word string) bool { return utf8.RuneCountInString(word) > 1 || hasUnspaced(word) })
	return q
}

func hasUnspaced(word string) bool { return strings.ContainsFunc(word, isUnspaced) }

// Keys returns groups of keys, such that a text which matches has a key of each group. A query without words has none.
func (q Query) Keys() [][]Key {
	var keys []Key
	var stems []string
	for _, word := range q.words {
		length := utf8.RuneCountInString(word)
		switch {
		case hasUnspaced(word):
			keys, stems = appendPairs(keys, stems, word)
		case length >= keyStep || q.whole:
			keys = append(keys, keyAt(word, longestKey(word)))
		case length > 1:
			stems = append(stems, word)
		}
	}
	// The end of a long query, such as a URL, says most.
	var groups [][]Key
	for _, key := range keys[max(len(keys)-maxKeys, 0):] {
		groups = append(groups, []Key{key})
	}
	for _, stem := range stems[max(len(stems)-maxStems, 0):] {
		groups = append(groups, anyClass(stem))
	}
	return groups
}

// appendPairs appends a key for each unspaced character that another follows. If there is none, it appends the last as a stem.
func appendPairs(keys []Key, stems []string, word string) ([]Key, []string) {
	_, size := utf8.DecodeLastRuneInString(word)
	allButLast, last := word[:len(word)-size], word[len(word)-size:]
	if !hasUnspaced(allButLast) {
		return keys, append(stems, last)
	}
	for i, r := range allButLast {
		if isUnspaced(r) {
			keys = append(keys, keyAt(word[i:], 2))
		}
	}
	return keys, stems
}

// Matches reports whether each word of the query starts a word of the text. One of an unspaced script may be anywhere in it.
func (q Query) Matches(text string) bool {
	text = withoutAccents(text)
	have := slices.Collect(tails(text))
	for _, word := range q.words {
		var found bool
		switch {
		case hasUnspaced(word):
			found = strings.Contains(foldCase(text), word)
		case q.whole:
			found = slices.Contains(have, word)
		default:
			found = slices.ContainsFunc(have, func(tail string) bool { return strings.HasPrefix(tail, word) })
		}
		if !found {
			return false
		}
	}
	return len(q.words) > 0
}
