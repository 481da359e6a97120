package useragent

import (
	"strings"

	parser "github.com/mileusna/useragent"
)

func device(parsed *parser.UserAgent, found signs, agent string) string {
	switch {
	case found&television != 0:
		return "tv"
	case parsed.Tablet || found&tablet != 0:
		return "tablet"
	case parsed.IsAndroid() && strings.Contains(agent, "Safari/") && !strings.Contains(agent, "Mobile"):
		return "tablet" // Browsers on Android say "Mobile" on phones only.
	case parsed.Mobile:
		return "mobile"
	case parsed.Desktop:
		return "desktop"
	case found&handheld != 0:
		return "mobile"
	case found&desktop != 0:
		return "desktop"
	}
	return Other
}

func browser(parsed *parser.UserAgent, found signs, agent string) string {
	if strings.Contains(agent, " DuckDuckGo/") || strings.Contains(agent, " Ddg/") {
		return "DuckDuckGo"
	}
	switch parsed.Name {
	case parser.Chrome, "Chromium", "Ubuntu Chromium":
		if found&webView != 0 {
			return inApp
		}
		return "Chrome"
	case parser.Safari:
		return "Safari"
	case parser.Firefox:
		return "Firefox"
	case parser.Edge:
		return "Edge"
	case parser.SamsungBrowser:
		return "Samsung Internet"
	case parser.Opera, parser.OperaMini, parser.OperaTouch:
		return "Opera"
	case parser.Vivaldi:
		return "Vivaldi"
	case parser.InternetExplorer, "Trident":
		return "Internet Explorer"
	case "YaBrowser":
		return "Yandex"
	case "UCBrowser":
		return "UC Browser"
	case "Huawei Browser":
		return "Huawei Browser"
	case "Miui Browser":
		return "Xiaomi Browser"
	case "Android browser":
		return "Android Browser"
	case parser.FacebookApp:
		return "Facebook"
	case parser.InstagramApp:
		return "Instagram"
	case parser.TiktokApp:
		return "TikTok"
	}
	if found&webView != 0 || parsed.IsIOS() && strings.Contains(agent, "AppleWebKit") {
		return inApp
	}
	return Other
}

// inApp is a browser inside an app that has no name of its own here.
const inApp = "In-app browser"
