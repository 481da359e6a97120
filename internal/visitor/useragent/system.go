package useragent

import "strings"

// Systems returns the values of [Class.System], but for [Other].
func Systems() []string { return []string{"ios", "android", "windows", "macos", "linux", "chromeos"} }

// Devices returns the values of [Class.Device], but for [Other].
func Devices() []string { return []string{"mobile", "tablet", "desktop", "tv"} }

func system(lower string, found signs) string {
	has := func(word string) bool { return strings.Contains(lower, word) }
	switch {
	case has("windows"):
		return "windows"
	case found&android != 0:
		return "android"
	case has("iphone"), has("ipad"), has("ipod"):
		return "ios"
	case has("cros "):
		return "chromeos"
	case has("macintosh"), has("mac os"):
		return "macos"
	case has("linux"):
		return "linux"
	}
	return Other
}
