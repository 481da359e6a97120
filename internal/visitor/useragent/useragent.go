// Package useragent tells people from programs by the User-Agent header, and
// names the kind of device, the system and the browser.
//
// The rules go by habits where they can, and by name only for what otherwise
// looks like a common browser.
package useragent

import "strings"

// Other is the device or browser that is none of the known ones.
const Other = "other"

// maxLength bounds the work for one header. In-app browsers, which send the
// longest real ones, have said all that matters by then.
const maxLength = 384

// Class is what a User-Agent says. Its strings are constants, never text from
// the header, so they are safe as keys of counters.
type Class struct {
	// Bot is true for crawlers, link previews, scanners, HTTP libraries and
	// an empty header. A bot's Browser is [Other]. Its Device and System are those
	// that it imitates, so that a link's rules send it where they send such people.
	Bot bool
	// Device is "desktop", "mobile", "tablet", "tv" or [Other].
	Device string
	// Browser is one of some twenty names, such as "Chrome", or [Other].
	Browser string
	// System is one of [Systems], or [Other].
	System string
}

// Classify returns the class of a User-Agent header. It does not keep agent.
func (c *Classifier) Classify(agent string) Class {
	lower := lowerASCII(agent[:min(len(agent), maxLength)])
	found := c.signsIn(lower)
	model := androidModel(lower)
	class := Class{Bot: automated(lower, found) && !c.onlyModelIsOdd(lower, model), Device: device(lower, model, found), Browser: Other}
	class.System = system(lower, class.Device, found)
	if !class.Bot {
		class.Browser = browser(lower, found)
	}
	return class
}

// onlyModelIsOdd reports whether a header looks automated only for a phone's
// name, such as "PHP110". A program's name comes with a version or an address.
func (c *Classifier) onlyModelIsOdd(lower, model string) bool {
	if model == "" || strings.ContainsAny(model, "/@.") || !strings.ContainsAny(model, "0123456789 ") {
		return false
	}
	rest := strings.ReplaceAll(lower, model, "")
	return !automated(rest, c.signsIn(rest))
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
