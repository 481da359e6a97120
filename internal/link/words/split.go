package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A part within a word counts as a word if it has this many letters or digits. Shorter ones mostly come from random tokens.
const (
	minPartLetters = 3
	minPartDigits  = 2
)

// Split returns the words of a text, folded. Whatever is not a letter, digit or mark keeps them apart.
func Split(text string) []string { return strings.FieldsFunc(Fold(text), separates) }

func separates(r rune) bool {
	if r < utf8.RuneSelf {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	return !unicode.In(r, unicode.L, unicode.N, unicode.M)
}

// tails yields a text's words in spaced scripts, folded, each also from the start of every later part.
// So BlackFriday26 gives blackfriday26, friday26 and 26. The text is without accents.
func tails(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return separates(r) || isUnspaced(r) }) {
			for start := 0; start < len(word); {
				part := firstPart(word[start:])
				if (start == 0 || countsAsWord(part)) && !yield(foldCase(word[start:])) {
					return
				}
				start += len(part)
			}
		}
	}
}

// firstPart returns a word up to where letters and digits meet, or a capital begins another word, as in BlackFriday and PDFGuide.
func firstPart(word string) string {
	var previous rune
	for i, r := range word {
		next, _ := utf8.DecodeRuneInString(word[i+utf8.RuneLen(r):])
		capital := unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsLower(next))
		if i > 0 && (capital || unicode.IsDigit(r) != unicode.IsDigit(previous)) {
			return word[:i]
		}
		previous = r
	}
	return word
}

func countsAsWord(part string) bool {
	first, _ := utf8.DecodeRuneInString(part)
	length := utf8.RuneCountInString(part)
	return length >= minPartLetters || length >= minPartDigits && unicode.IsDigit(first)
}
