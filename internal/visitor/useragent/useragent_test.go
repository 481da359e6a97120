package useragent_test

import (
	"slices"
	"strings"
	"testing"

	"ringlet/internal/visitor/useragent"
)

const (
	blink   = " AppleWebKit/537.36 (KHTML, like Gecko) "
	windows = "Mozilla/5.0 (Windows NT 10.0; Win64; x64)" + blink
	android = "Mozilla/5.0 (Linux; Android 10; K)" + blink
	webView = "Mozilla/5.0 (Linux; Android 14; Pixel 8 Build/AP2A.240805.005; wv)" + blink +
		"Version/4.0 Chrome/127.0.6533.103 Mobile Safari/537.36"
	iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
	mac    = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.1 Safari/605.1.15"
	chrome = windows + "Chrome/131.0.0.0 Safari/537.36"

	mobileChrome = "Chrome/131.0.0.0 Mobile Safari/537.36"
)

var people = []struct{ agent, device, browser string }{
	{chrome, "desktop", "Chrome"},
	{chrome + " Edg/131.0.0.0", "desktop", "Edge"},
	{chrome + " OPR/115.0.0.0", "desktop", "Opera"},
	{windows + "Chrome/130.0.0.0 YaBrowser/24.12.0.0 Safari/537.36", "desktop", "Yandex"},
	{mac, "desktop", "Safari"},
	{"Mozilla/5.0 (X11; Ubuntu; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0", "desktop", "Firefox"},
	{"Mozilla/5.0 (X11; CrOS x86_64 14541.0.0)" + blink + "Chrome/131.0.0.0 Safari/537.36", "desktop", "Chrome"},
	{"Mozilla/5.0 (Windows NT 10.0; Trident/7.0; rv:11.0) like Gecko", "desktop", "Internet Explorer"},
	{"Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Trident/4.0; .NET CLR 2.0.50727)", "desktop", "Internet Explorer"},
	{android + "Chrome/131.0.0.0 Mobile Safari/537.36", "mobile", "Chrome"},
	{android + "Chrome/131.0.0.0 Safari/537.36", "tablet", "Chrome"},
	{android + "SamsungBrowser/27.0 Chrome/125.0.0.0 Mobile Safari/537.36", "mobile", "Samsung Internet"},
	{android + "Version/4.0 Chrome/131.0.0.0 Mobile DuckDuckGo/5 Safari/537.36", "mobile", "DuckDuckGo"},
	{"Mozilla/5.0 (Linux; Android 12; CUBOT P80)" + blink + "Chrome/131.0.0.0 Mobile Safari/537.36", "mobile", "Chrome"},
	{"Mozilla/5.0 (Android 14; Mobile; rv:133.0) Gecko/133.0 Firefox/133.0", "mobile", "Firefox"},
	{iPhone + "Version/18.1 Mobile/15E148 Safari/604.1", "mobile", "Safari"},
	{iPhone + "CriOS/131.0.6778.73 Mobile/15E148 Safari/604.1", "mobile", "Chrome"},
	{"Mozilla/5.0 (iPad; CPU OS 17_7 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) " +
		"Version/17.7 Mobile/15E148 Safari/604.1", "tablet", "Safari"},
	{"Mozilla/5.0 (SMART-TV; Linux; Tizen 7.0)" + blink + "SamsungBrowser/5.0 Chrome/94.0.4606.31 TV Safari/537.36", "tv", "Samsung Internet"},
	{"Mozilla/5.0 (Plan 9) Gecko/20100101 Mothra/1.0", "other", "other"},

	{iPhone + "Mobile/22B83 [FBAN/FBIOS;FBAV/490.0.0.45.101;FBDV/iPhone15,2;FBSN/iOS]", "mobile", "Facebook"},
	{webView + " [FB_IAB/FB4A;FBAV/480.0.0.54.88;]", "mobile", "Facebook"},
	{iPhone + "Mobile/22B83 Instagram 358.0.0.33.95 (iPhone15,2; iOS 18_1; en_US; en; scale=3.00; 1179x2556; 663992737)",
		"mobile", "Instagram"},
	{webView + " musical_ly_2023 app_version/37.5.3 BytedanceWebview/d8a21c6", "mobile", "TikTok"},
	{iPhone + "Mobile/15E148", "mobile", "In-app browser"},
	{iPhone + "Mobile/15E148 [LinkedInApp]/9.30.1", "mobile", "In-app browser"},
	{iPhone + "Mobile/15E148 [Pinterest/iOS]", "mobile", "In-app browser"},
	{webView, "mobile", "In-app browser"},
	{webView + " TicketScanner/2.1", "mobile", "In-app browser"},
	{iPhone + "GSA/345.0.1 Mobile/15E148 Safari/604.1", "mobile", "In-app browser"},
	{iPhone + "Mobile/15E148 Safari Line/14.1.0", "mobile", "In-app browser"},
	{android + "Version/4.0 Chrome/131.0.0.0 Mobile Safari/537.36", "mobile", "In-app browser"},

	// Browsers that are built on another.
	{model("arm_64; Android 15; ZX-1") + "Chrome/130.0.0.0 YaBrowser/25.2.0.0 SA/3 Mobile Safari/537.36", "mobile", "Yandex"},
	{iPhone + "Version/18.1 YaBrowser/25.2.0.0 Mobile/15E148 Safari/604.1", "mobile", "Yandex"},
	{model("U; Android 13; en-US; ZX-1") + "Version/4.0 Chrome/100.0.0.0 UCBrowser/13.7.0 Mobile Safari/537.36", "mobile", "UC Browser"},
	{android + "Chrome/131.0.0.0 Mobile Safari/537.36 OPX/2.6", "mobile", "Opera"},
	{android + "Chrome/131.0.0.0 Mobile Safari/537.36 EdgA/131.0.0.0", "mobile", "Edge"},
	{android + "Chrome/114.0.0.0 HuaweiBrowser/15.0.4 Mobile Safari/537.36", "mobile", "Huawei Browser"},
	{android + "Version/4.0 Chrome/112.0.0.0 Mobile Safari/537.36 XiaoMi/MiuiBrowser/14.1", "mobile", "Xiaomi Browser"},
	{android + "Version/4.0 Chrome/109.0.0.0 MQQBrowser/14.5 Mobile Safari/537.36", "mobile", "other"},
	{android + "Silk/130.4.1 like Chrome/130.0.0.0 Safari/537.36", "tablet", "other"},
	{chrome + " Vivaldi/7.0", "desktop", "Vivaldi"},
	{windows + "SamsungBrowser/27.0 Chrome/125.0.0.0 Safari/537.36", "desktop", "Samsung Internet"},
	{iPhone + "FxiOS/133.0 Mobile/15E148 Safari/605.1.15", "mobile", "Firefox"},
	{model("U; Android 4.1; de-de; ZX-1") + "Version/4.0 Safari/534.30", "tablet", "Android Browser"},

	// TVs, and devices that only their model gives away.
	{model("Android 12; Kitchen TV Build/B2; wv") + "Version/4.0 Chrome/120.0.0.0 Safari/537.36", "tv", "In-app browser"},
	{model("Android 11; ZX-1; wv") + "Version/4.0 Chrome/113.0.0.0 YaBrowser/24.1 (lite) TV Safari/537.36", "tv", "Yandex"},
	{model("Android 9; AFTZZ") + mobileChrome, "tv", "Chrome"},
	{model("Android 11; 55QX900") + mobileChrome, "tv", "Chrome"},
	{model("Android 11; Acme Box 2") + mobileChrome, "tv", "Chrome"},
	{model("armv7l") + "Chrome/120.0.0.0 Safari/537.36 OMI/4.24", "tv", "Opera"},
	{"Mozilla/5.0 (PlayStation; PlayStation 5/9.00) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.0 Safari/605.1.15", "tv", "other"},
	{model("Android 14; SM-X710") + mobileChrome, "tablet", "Chrome"},
	{model("Android 14; Acme Pad 6") + mobileChrome, "tablet", "Chrome"},
	{model("Android 11; Acme Chromebook 14") + "Chrome/131.0.0.0 Safari/537.36", "desktop", "Chrome"},

	// Phones whose names look like something else.
	{model("Android 9; Coolpad 3") + mobileChrome, "mobile", "Chrome"},
	{model("Android 6.0; Letv X9") + mobileChrome, "mobile", "Chrome"},
	{model("Android 14; SM-A556B") + mobileChrome, "mobile", "Chrome"},
	{model("Android 14; 24069PC21G") + mobileChrome, "mobile", "Chrome"},
	{model("Android 13; PHP120") + mobileChrome, "mobile", "Chrome"},
	{model("Android 13; Z bot 7") + mobileChrome, "mobile", "Chrome"},
	{model("Android 9; Riviera F5") + mobileChrome, "mobile", "Chrome"},
	{webView + " Acme TV/3.1", "mobile", "In-app browser"},
	{iPhone + "Mobile/15E148 Roku/9.1", "mobile", "In-app browser"},
	{"Acme200 WAP Browser/MAUI (HTTP; HTTPS) Profile/MIDP-2.0", "mobile", "other"},
}

func model(details string) string { return "Mozilla/5.0 (Linux; " + details + ")" + blink }

func TestPeople(t *testing.T) {
	classifier := useragent.New()
	for _, p := range people {
		if got := classifier.Classify(p.agent); got.Bot || got.Device != p.device || got.Browser != p.browser {
			t.Errorf("%s\n got %+v\nwant a %s with %s", p.agent, got, p.device, p.browser)
		}
	}
}

func TestBots(t *testing.T) {
	classifier := useragent.New()
	for _, agent := range []string{
		"", " ", "-", "Mozilla/5.0", "\xff\xfe",
		"curl/8.5.0", "Go-http-client/2.0", "okhttp/4.12.0", "axios/1.7.9", "Java/17.0.2",
		"python-requests/2.7.0 CPython/3.12.1 Linux/6.1",
		"Mozilla/5.0 (Windows NT 10.0; Microsoft Windows 10.0.22631; en-US) PowerShell/7.4.6",
		"WhatsApp/2.24.23.78 A", "TelegramBot (like TwitterBot)", "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)",
		mac + " facebookexternalhit/1.1 Facebot Twitterbot/1.0",
		"Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5",
		"Mozilla/5.0 (Windows NT 5.1; rv:11.0) Gecko Firefox/11.0 (via ggpht.com GoogleImageProxy)",
		windows + "HeadlessChrome/131.0.0.0 Safari/537.36",
		"Mozilla/5.0 (Linux; Android 10; K)" + blink + "Chrome/131.0.0.0 Mobile Safari/537.36 (compatible; Googlebot/2.1)",
		chrome + " (compatible; Newcomer/1.0)",
		chrome + " NewcomerBot/1.0",
		webView + " NewcomerBot/1.0",
		chrome + " MailScanner/2",
		chrome + " (ops@example.com)",
		webView + " (+https://example.test/about)",
		chrome + " (StatusCake)", chrome + " PTST/250101", chrome + " GTmetrix", chrome + " DatadogSynthetics", mac + " PingdomTMS/2020.2",
		webView + " Site24x7", windows + "Chrome/131.0.0.0 Safari/537.36; Assistant-User/1.0",
		model("Android 13; NewcomerBot") + mobileChrome,
		model("Android 13; Z bot 7") + mobileChrome + " NewcomerBot/1.0",
		model("Android 12; Kitchen TV") + mobileChrome + " MailScanner/2",
	} {
		if got := classifier.Classify(agent); !got.Bot || got.Browser != useragent.Other {
			t.Errorf("%q: got %+v", agent, got)
		}
	}
}

func TestOnlyTheStartOfALongHeaderIsRead(t *testing.T) {
	if got := useragent.New().Classify(chrome + strings.Repeat(" ", 1000) + "bot"); got.Bot {
		t.Errorf("got %+v", got)
	}
}

func FuzzClassesAreFromAFixedSet(f *testing.F) {
	devices := []string{"desktop", "mobile", "tablet", "tv", "other"}
	browsers := []string{"Vivaldi", "UC Browser", "Huawei Browser", "Xiaomi Browser", "Android Browser"}
	for _, p := range people {
		f.Add(p.agent)
		browsers = append(browsers, p.browser)
	}
	classifier := useragent.New()
	f.Fuzz(func(t *testing.T, agent string) {
		if got := classifier.Classify(agent); !slices.Contains(devices, got.Device) || !slices.Contains(browsers, got.Browser) {
			t.Errorf("got %+v", got)
		}
	})
}

func BenchmarkClassify(b *testing.B) {
	classifier := useragent.New()
	for _, c := range []struct{ name, agent string }{
		{"browser", chrome},
		{"bot", "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"},
		{"junk", chrome + strings.Repeat(" x7Qp/zk", 250)},
		{"tokens", "Linux" + strings.Repeat(";a", 1000)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				classifier.Classify(c.agent)
			}
		})
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		useragent.New()
	}
}
