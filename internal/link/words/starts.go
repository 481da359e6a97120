package words

import (
	"slices"
	"strings"
)

// Starts returns, folded and without repeats, a text's words from each place at which a search may begin.
// In unspaced scripts that is every character.
func Starts(text string) []string {
	text = withoutAccents(text)
	starts := slices.Collect(tails(text))
	for run := range strings.FieldsFuncSeq(foldCase(text), func(r rune) bool { return !isUnspaced(r) }) {
		for i := range run {
			starts = append(starts, run[i:])
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}
