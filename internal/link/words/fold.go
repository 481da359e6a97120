// Package words says how search reads text: which words it has, under which keys the index lists them,
// and which queries match it. The keys are part of the stored format.
package words

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// Fold returns a text without its case and accents, and with plain letters for wide ones and ligatures.
func Fold(text string) string { return foldCase(withoutAccents(text)) }

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// withoutAccents keeps the case. It also keeps the marks of unspaced scripts, where they make other syllables.
func withoutAccents(text string) string {
	if isASCII(text) {
		return text
	}
	var base rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case !unicode.Is(unicode.Mn, r):
			base = r
		case unicode.Is(unicode.Variation_Selector, r), !isUnspaced(base) && unicode.In(r, unicode.Diacritic, unicode.Inherited):
			return -1
		}
		return r
	}, norm.NFKD.String(text)))
}

func foldCase(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	var folded strings.Builder
	// The way through capitals makes the Turkish ı an i.
	for _, r := range cases.Fold().String(strings.ToUpper(text)) {
		if plain, ok := plainLetters()[r]; ok {
			folded.WriteString(plain)
		} else {
			folded.WriteRune(r)
		}
	}
	return folded.String()
}

// plainLetters spells the Latin letters that have no separate accent, such as ø, ł and æ, as Unicode sorts them.
var plainLetters = sync.OnceValue(func() map[rune]string {
	collator := collate.New(language.Und, collate.Loose)
	sortKey := func(text string) string { return string(collator.KeyFromString(new(collate.Buffer), text)) }
	spellings := map[string]string{}
	for first := 'a'; first <= 'z'; first++ {
		spellings[sortKey(string(first))] = string(first)
		for second := 'a'; second <= 'z'; second++ {
			pair := string(first) + string(second)
			spellings[sortKey(pair)] = pair
		}
	}
	const lastLatin = 0x24f
	letters := map[rune]string{}
	for r := rune(utf8.RuneSelf); r <= lastLatin; r++ {
		if spelling, ok := spellings[sortKey(string(r))]; ok {
			letters[r] = spelling
		}
	}
	return letters
})

// isUnspaced reports whether a character is of a script whose words are not kept apart by spaces. Korean
// has spaces, but joins compounds and endings. The long vowel of Japanese is of no one script.
func isUnspaced(r rune) bool {
	return r >= utf8.RuneSelf && (r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}
