package useragent

import (
	"regexp"
	"slices"
	"strings"
)

// Android says little about its kind of device, but makers name their models by habit.
var (
	tvModel = regexp.MustCompile(strings.Join([]string{
		`tv|box|stick|stb|projector|chromecast|uhd|\b[24]k\b`,
		`led[ _-]?\d\d`,
		`(^|[ _-])[a-z]{0,2}(24|28|32|39|40|42|43|49|50|55|58|65|75)[a-z]{1,4}-?\d{2}`, // The screen's size in inches.
		`^aft[a-z]`, // Amazon's Fire TV.
		`^(x96|x88|h96|t95|a95x|hk1|mxq|tx\d)|ugoos|minix|mecool|tanix|zidoo|vontar|formuler`,
	}, "|"))
	tabletModel = regexp.MustCompile(strings.Join([]string{
		`(tab|pad)([^a-z]|$)|tablet|\bmid ?\d`,
		`\b(sm-[tpx]|gt-p)\d|\btb-?[a-z]?\d{3}|-w[0-3]\d\b`, // Samsung, Lenovo and Huawei.
		`^kf[a-z]{2,6}$|^nexus (7|9|10)\b`,
	}, "|"))
	// lookalikeModel matches phones and tablets whose names fit the wrong pattern above.
	lookalikeModel = regexp.MustCompile(`coolpad|letv|runbo|\bbtv-|bntv|-tvm|dtv\b`)
)

func device(lower, model string, found signs) string {
	model = lookalikeModel.ReplaceAllString(model, "")
	switch {
	case found&featurePhone != 0:
		return "mobile"
	case tvModel.MatchString(model), saysTV(lower, found):
		return "tv"
	case disguisedIPad(lower, found):
		return "tablet"
	case found&laptop != 0:
		return "desktop"
	case found&tablet != 0, tabletModel.MatchString(model):
		return "tablet"
	case found&android != 0 && strings.Contains(lower, "safari/") && !strings.Contains(lower, "mobile"):
		return "tablet" // Browsers on Android say "Mobile" on phones only.
	case found&(android|handheld) != 0:
		return "mobile"
	case found&desktop != 0, strings.Contains(lower, "linux"):
		return "desktop"
	}
	return Other
}

func saysTV(lower string, found signs) bool {
	if strings.Contains(lower, "iphone") {
		return false
	}
	if found&television != 0 {
		return true
	}
	// On a phone or a computer, these words are more likely part of an app's name.
	mayBeTV := found&handheld == 0 && !strings.Contains(lower, "windows") && !strings.Contains(lower, "mac os")
	// OMI is Opera's engine for TVs. Set-top boxes end with "(maker, model, wired)".
	return mayBeTV && hasWord(lower, "tv", "dtv", "stb", "omi", "wired", "wireless")
}

// androidModel returns the model in "(Linux; Android 14; en-us; Pixel 8 Build/AP2A)", or "".
func androidModel(lower string) string {
	_, rest, _ := strings.Cut(lower, "android ")
	rest, _, _ = strings.Cut(rest, ")")
	_, rest, _ = strings.Cut(rest, ";")
	for part := range strings.SplitSeq(rest, ";") {
		part, _, _ = strings.Cut(part, "build/")
		part = strings.TrimSpace(part)
		language := len(part) == 2 || len(part) == 5 && (part[2] == '-' || part[2] == '_')
		if !language && part != "harmonyos" {
			return part
		}
	}
	return ""
}

// hasWord reports whether one of words occurs with no letter or digit next to it.
func hasWord(lower string, words ...string) bool {
	for found := range strings.FieldsFuncSeq(lower, isSeparator) {
		if slices.Contains(words, found) {
			return true
		}
	}
	return false
}

func isSeparator(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
