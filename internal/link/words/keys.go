package words

import (
	"slices"
	"unicode/utf8"
)

// A word is listed under its first 3, 6, 9 and 12 characters, as far as it has them. A query reads the
// longest of those that it has, and checks the rest against the link.
const (
	keyStep      = 3
	maxKeyLength = 12
)

// classes is the number of values of [Key.Next]. The letters of an alphabet have one each.
const classes = 32

// Key names a list of the texts in which a word starts with Stem, and goes on with a character of the class Next.
// A query that ends with the stem reads the lists of all classes, so short queries cost no further keys.
//
// In unspaced scripts every character starts a word, and is a stem.
type Key struct {
	Stem string
	Next byte
}

// keyAt returns the key of a word's first characters, the last of which gives the class. One that is missing has class 0.
func keyAt(word string, length int) Key {
	for i, r := range word {
		if length--; length == 0 {
			return Key{Stem: word[:i], Next: byte(r % classes)}
		}
	}
	return Key{Stem: word}
}

// AppendKeys appends those of a text's keys that keys does not have yet.
func AppendKeys(keys []Key, text string) []Key {
	add := func(key Key) {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	text = withoutAccents(text)
	for word := range tails(text) {
		for length := keyStep; length <= longestKey(word); length += keyStep {
			add(keyAt(word, length))
		}
	}
	if isASCII(text) {
		return keys
	}
	text = foldCase(text)
	for i, r := range text {
		if isUnspaced(r) {
			add(keyAt(text[i:], 2))
		}
	}
	return keys
}

// longestKey returns how many characters the last of a word's keys stands for.
func longestKey(word string) int {
	length := min(max(utf8.RuneCountInString(word), keyStep), maxKeyLength)
	return length - length%keyStep
}

// anyClass returns the keys of a stem, whatever follows it.
func anyClass(stem string) []Key {
	keys := make([]Key, classes)
	for class := range keys {
		keys[class] = Key{Stem: stem, Next: byte(class)}
	}
	return keys
}
