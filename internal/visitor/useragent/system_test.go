package useragent_test

import (
	"testing"

	"ringlet/internal/visitor/useragent"
)

func TestSystems(t *testing.T) {
	const (
		likeMac = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) "
		linux   = "Mozilla/5.0 (X11; Linux x86_64)" + blink
		google  = " (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
	)
	classifier := useragent.New()
	for _, c := range []struct{ agent, system, device string }{
		{iPhone + "Version/18.1 Mobile/15E148 Safari/604.1", "ios", "mobile"},
		{iPhone + "Mobile/22B83 [FBAN/FBIOS;FBAV/490.0.0.45.101;FBDV/iPhone15,2;FBSN/iOS]", "ios", "mobile"},
		{"Mozilla/5.0 (iPad; CPU OS 17_7 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148", "ios", "tablet"},
		{iPhone + "Mobile/15E148 TizenRemote/2.0", "ios", "mobile"},
		{"Notes/1 CFNetwork/1568.200.51 Darwin/24.1.0", "ios", "other"},
		{"Notes/1 CFNetwork/1240.0.4 Darwin/20.6.0 (x86_64)", "macos", "other"},

		// Safari on an iPad sends the very header of a Mac. Other browsers and apps there give themselves away.
		{mac, "macos", "desktop"},
		{likeMac + "CriOS/131 Version/11.1.1 Safari/605.1.15", "ios", "tablet"},
		{likeMac + "EdgiOS/131 Version/16.0 Safari/605.1.15", "ios", "tablet"},
		{likeMac + "Mobile/15E148", "ios", "tablet"},

		{android + mobileChrome, "android", "mobile"},
		{android + "Chrome/131.0.0.0 Safari/537.36", "android", "tablet"},
		{webView, "android", "mobile"},
		{model("Android 9; AFTZZ") + mobileChrome, "android", "tv"},
		{model("Andr0id 11; Acme") + "Chrome/127.0.0.0 Safari/537.36 OMI/4.25", "android", "tv"},
		{model("Android 12; Crosscall Core-Z5") + mobileChrome, "android", "mobile"},
		{model("Android 8.1; BlackBerry KEY2") + mobileChrome, "android", "mobile"},
		{model("Android 13; Acme HiPad Pro") + mobileChrome, "android", "tablet"},
		{linux + "SamsungBrowser/27.0 Chrome/125.0.0.0 Safari/537.36", "android", "desktop"},

		{chrome, "windows", "desktop"},
		{windows + "SamsungBrowser/27.0 Chrome/125.0.0.0 Safari/537.36", "windows", "desktop"},
		{linux + "Chrome/131.0.0.0 Safari/537.36", "linux", "desktop"},
		{"Mozilla/5.0 (X11; U; Linux i686 (x86_64); en-US; rv:1.9) Gecko/2009020414 Firefox/3.0.6", "linux", "desktop"},
		{"Mozilla/5.0 (X11; CrOS x86_64 14541.0.0)" + blink + "Chrome/131.0.0.0 Safari/537.36", "chromeos", "desktop"},
		{model("Android 11; Acme Chromebook 14") + "Chrome/131.0.0.0 Safari/537.36", "chromeos", "desktop"},

		// These borrow the words of systems whose apps they cannot run.
		{"Mozilla/5.0 (Mobile; Windows Phone 8.1; Android 4.0; ARM; Trident/7.0; Touch; rv:11.0; IEMobile/11.0; NOKIA; Lumia 630) " +
			"like iPhone OS 7_0_3 Mac OS X AppleWebKit/537 (KHTML, like Gecko) Mobile Safari/537", "other", "mobile"},
		{"Mozilla/5.0 (Mobile; Acme_8110; Android; rv:48.0) Gecko/48.0 Firefox/48.0 KAIOS/2.5", "other", "mobile"},
		{"Mozilla/5.0 (Windows NT 10.0; Win64; x64; Xbox; Xbox One)" + blink + "Chrome/131.0.0.0 Safari/537.36 Edge/44.1", "other", "tv"},
		{"AppleCoreMedia/1.0.0.22J357 (Apple TV; U; CPU OS 18_0 like Mac OS X; en_us)", "other", "tv"},
		{"Mozilla/5.0 (SMART-TV; Linux; Tizen 7.0)" + blink + "SamsungBrowser/5.0 Chrome/94.0.4606.31 TV Safari/537.36", "other", "tv"},
		{"Mozilla/5.0 (Web0S; Linux/SmartTV)" + blink + "Chrome/108.0.0.0 Safari/537.36", "other", "tv"},
		{"Mozilla/5.0 (X11; FreeBSD amd64; rv:133.0) Gecko/20100101 Firefox/133.0", "other", "desktop"},

		// A bot is what it imitates.
		{model("Android 6.0.1; Nexus 5X Build/MMB29P") + mobileChrome + google, "android", "mobile"},
		{"Mozilla/5.0" + google, "other", "other"},
		{"curl/8.5.0", "other", "other"},
		{"", "other", "other"},
	} {
		if got := classifier.Classify(c.agent); got.System != c.system || got.Device != c.device {
			t.Errorf("%s\n got %+v\nwant %s on a %s", c.agent, got, c.system, c.device)
		}
	}
}
