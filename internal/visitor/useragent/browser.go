package useragent

import (
	"slices"
	"strings"
)

// inApp is a browser inside an app that has no name of its own here.
const inApp = "In-app browser"

// brands are the browsers and apps that add a mark to the header of the browser
// they are built on. The first that matches wins.
var brands = []struct {
	name  string
	marks []string
}{
	{"Instagram", []string{"instagram "}},
	{"Facebook", []string{"fban/", "fb_iab/", "fbav/"}},
	{"TikTok", []string{"musical_ly", "trill_", "bytedancewebview"}},
	{"DuckDuckGo", []string{"duckduckgo/", " ddg/"}},
	{"Yandex", []string{"yabrowser/", "yasearchbrowser/", "yaapp_", "yandexsearch/"}},
	{"UC Browser", []string{"ucbrowser", "uc browser", "ucweb", "ucturbo", " ubrowser/", " ucpc/"}},
	{"Edge", []string{"edg/", "edge/", "edga/", "edgios/"}},
	{"Vivaldi", []string{"vivaldi/", "vivaios/"}},
	// These carry the mark of a browser below, or write their own in an unusual way.
	{Other, []string{"oculusbrowser/", " tbrowser/", "silk/", "ecosia", "maxthon", " brave", " kiwi ", "metasr", "aphone browser"}},
	{"Opera", []string{"opr/", " opt/", " opx/", "opios/", " omi/", "opera/", "opera ", "operamini/"}},
	{"Samsung Internet", []string{"samsungbrowser/"}},
	{"Huawei Browser", []string{"huaweibrowser/"}},
	{"Xiaomi Browser", []string{"miuibrowser/"}},
	{"Firefox", []string{"fxios/", " focus/", " klar/"}},
	{inApp, []string{"(inapp;"}},
}

// usualProducts are what Chrome, Safari and Firefox write themselves, and the systems that package them.
var usualProducts = []string{
	"mozilla", "applewebkit", "gecko", "version", "mobile", "safari", "chrome", "chromium", "crios", "firefox",
	"android", "linux", "ubuntu", "kubuntu", "debian", "fedora", "suse", "mint", "raspbian", "build", "release", "profile", "configuration",
	"centos", "kaios", "tizen", "cfnetwork", "darwin", "hbbtv", "crkey",
}

func browser(lower string, found signs) string {
	has := func(text string) bool { return strings.Contains(lower, text) }
	for _, brand := range brands {
		if slices.ContainsFunc(brand.marks, has) {
			return brand.name
		}
	}
	onIOS := has("like mac os x") && has("applewebkit")
	// Android's web view has kept the "Version/4.0" of the browser that it replaced.
	embedded := found&webView != 0 || found&android != 0 && has("version/4.0") && has("chrome/") || onIOS && !has("safari")
	product := ownProduct(lower)
	switch {
	case has("msie ") || has("trident/") || has("iemobile"):
		return "Internet Explorer"
	case strings.Contains(product, "browser"):
		return Other
	case has("crios/"):
		return "Chrome"
	case embedded, onIOS && product != "":
		return inApp
	case product != "":
		return Other
	case has("firefox/"):
		return "Firefox"
	case has("chrome/"), has("chromium/"):
		return "Chrome"
	case found&android != 0 && has("applewebkit"):
		return "Android Browser"
	case has("safari") && (has("mac") || has("windows") || has("darwin") || onIOS):
		return "Safari"
	}
	return Other
}

// ownProduct returns the first name/version outside brackets that is not a usual one, or "".
func ownProduct(lower string) string {
	depth, start := 0, 0
	for i := range len(lower) {
		switch lower[i] {
		case '(':
			depth++
		case ')':
			depth = max(depth-1, 0)
			start = i + 1
		case ' ', ';', ',':
			start = i + 1
		case '/':
			name := lower[start:i]
			if depth == 0 && name != "" && !strings.Contains(name, "/") && !slices.Contains(usualProducts, name) {
				return name
			}
		}
	}
	return ""
}
