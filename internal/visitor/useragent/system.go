package useragent

import "strings"

// Systems returns the values of [Class.System], but for [Other].
func Systems() []string { return []string{"ios", "android", "windows", "macos", "linux", "chromeos"} }

// Devices returns the values of [Class.Device], but for [Other].
func Devices() []string { return []string{"mobile", "tablet", "desktop", "tv"} }

// system says whose apps a device can run. So a TV or a console has none of the systems unless it runs Android,
// whatever it is built on. Headers borrow each other's words, and the order of the cases decides which to believe.
func system(lower, device string, found signs) string {
	switch {
	case strings.HasPrefix(lower, "mozilla/5.0 (iphone;"), strings.HasPrefix(lower, "mozilla/5.0 (ipad;"):
		return "ios" // Whatever follows is an app's own text.
	case found&rareSystem != 0:
		return Other
	case found&chromeOS != 0:
		return "chromeos"
	case found&android != 0, strings.Contains(lower, "andr0id"): // TVs misspell it, so as not to get a phone's pages.
		return "android"
	case device == "tv":
		return Other
	case found&iOS != 0, disguisedIPad(lower, found):
		return "ios"
	case found&windows != 0:
		return "windows"
	case found&androidBrowser != 0:
		return "android"
	case found&macOS != 0:
		return "macos"
	case strings.Contains(lower, "darwin") && strings.Contains(lower, "x86_64"):
		return "macos"
	case strings.Contains(lower, "darwin"):
		return "ios" // Apple's HTTP library says the same on iPhones as on the newer Macs, which are fewer.
	case found&linux != 0 && device == "desktop":
		return "linux"
	}
	return Other
}

// disguisedIPad reports whether a Mac's header has a mark that only iOS adds. Safari on an iPad adds none.
func disguisedIPad(lower string, found signs) bool {
	return strings.Contains(lower, "macintosh") && found&android == 0 && !strings.Contains(lower, "iphone") &&
		(found&iOS != 0 || strings.Contains(lower, " mobile/"))
}
