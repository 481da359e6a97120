// Package useragent tells people from programs by the User-Agent header, and
// names a person's kind of device and browser.
//
// github.com/mileusna/useragent does the parsing and knows the large crawlers.
// The rules in this package catch the long tail by its habits, not by name.
package useragent

import (
	"strings"

	parser "github.com/mileusna/useragent"
)

// Other is the device or browser that is none of the known ones.
const Other = "other"

// maxLength bounds the work for one header. In-app browsers, which send the
// longest real ones, have said all that matters by then.
const maxLength = 384

// Class is what a User-Agent says. Its strings are constants, never text from
// the header, so they are safe as keys of counters.
type Class struct {
	// Bot is true for crawlers, link previews, scanners, HTTP libraries and
	// an empty header. A bot's Device and Browser are [Other].
	Bot bool
	// Device is "desktop", "mobile", "tablet", "tv" or [Other].
	Device string
	// Browser is one of some twenty names, such as "Chrome", or [Other].
	Browser string
}

// Classifier is safe for concurrent use. It has no cache.
type Classifier struct {
	words *vocabulary
}

// New returns a Classifier.
func New() *Classifier { return &Classifier{words: newVocabulary()} }

// Classify returns the class of a User-Agent header. It does not keep agent.
func (c *Classifier) Classify(agent string) Class {
	agent = agent[:min(len(agent), maxLength)]
	lower := lowerASCII(agent)
	found := c.words.signsIn(lower)
	bot := Class{Bot: true, Device: Other, Browser: Other}
	if automated(lower, found) {
		return bot
	}
	parsed := parser.Parse(agent)
	// The parser also takes "bot" in the middle of a name, which automated has let pass.
	if parsed.Bot && !strings.Contains(lower, "bot") {
		return bot
	}
	return Class{Device: device(&parsed, found, agent), Browser: browser(&parsed, found, agent)}
}

// lowerASCII leaves other bytes alone, which strings.ToLower does slowly.
func lowerASCII(text string) string {
	var lower strings.Builder
	lower.Grow(len(text))
	for i := range len(text) {
		c := text[i]
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower.WriteByte(c)
	}
	return lower.String()
}
