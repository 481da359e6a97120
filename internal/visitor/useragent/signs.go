package useragent

import "strings"

// signs is a set of things that a header's words give away.
type signs uint32

const (
	// job: it says what kind of program it is.
	job signs = 1 << iota
	// service: it names a site monitor, a speed test or another service that drives a real browser.
	service
	// innocent: it has "bot" or a job in it only as part of a maker's or a plug-in's name.
	innocent
	// compatible: it borrows Mozilla's name for a program of its own.
	compatible
	// explorer: it is one of the browsers that do the same.
	explorer
	// library: it names a language or an HTTP library.
	library
	// webView: it is Android's browser inside an app.
	webView

	desktop
	// laptop: it is a computer, even if it runs Android's apps.
	laptop
	android
	handheld
	// featurePhone: it is a simple phone, which lists its protocols and parts.
	featurePhone
	tablet
	television
	// platform: it names a system or an engine, but no kind of device.
	platform

	// These name a system, and say nothing of the device or of who is asking.
	iOS
	macOS
	windows
	linux
	chromeOS
	// androidBrowser: it is a browser that is made for Android, and says Linux to get a computer's pages.
	androidBrowser
	// rareSystem: it names a system that has no name here, and borrows the words of those that do.
	rareSystem

	anyPlatform = desktop | laptop | android | handheld | featurePhone | tablet | television | platform
)

// Classifier finds all its words in one pass over a header. It is safe for concurrent use, and has no cache.
type Classifier struct {
	// byStart holds the words by a hash of their first two bytes.
	byStart [1024][]word
}

type word struct {
	text string
	sign signs
}

// New returns a Classifier.
func New() *Classifier {
	c := new(Classifier)
	for sign, words := range map[signs]string{
		job: `crawl, spider, scrap, scan, index, archiv, fetch, feed, preview, externalhit, proxy, screenshot, thumbnail,
			monitor, uptime, synthetic, check, probe, validat, verif, inspect, audit, security, agent,
			diagnos, observator, favicon, -user/, google-, -google, google)`,
		service: `headless, lighthouse, phantomjs, selenium, playwright, puppeteer, cypress/, webdriver, prerender,
			statuscake, pingdom, catchpoint, site24x7, uptrends, dmbrowser, newrelic, datadog, dynatrace, ruxit, thousandeyes,
			appdynamics, appinsights, alertsite, rigor), splunk, zabbix, nagios, icinga, prtg, grafana, betterstack, hetrix,
			freshping, nodeping, ohdear, monitis, iplabel, ip-label, cloudflare, gtmetrix, ptst/, webpagetest, speedcurve, debugbear,
			dareboost, pagespeed, page speed, search console, siteimprove, silktide, yandexadnet, facebookcatalog`,
		innocent:     `cubot, botech, securitypay`,
		webView:      `; wv)`,
		compatible:   `compatible`,
		explorer:     `msie, konqueror, browse, haiku, beos, amiga`,
		library:      `http, curl, wget, python, java/, php, perl, ruby/, node, powershell`,
		desktop:      `windows, win32, win64, x64, macintosh, mac os, mac_, mac 10, x11, bsd, sunos, haiku, beos, amiga, morphos`,
		laptop:       `chromebook, macbook, (imac, macmini, (pc;`,
		android:      `android`,
		handheld:     `iphone, ipod, (iph, (ios, -ios, ; ios, mobile, phone, blackberry, symbian, nokia, htc, lumia, wpdesktop, palmos`,
		featurePhone: `midp, up.browser, wap browser, docomo/, obigo, teleca, brew mp, kaios`,
		tablet:       `ipad, tablet;, (tablet, opera tablet, kindle, silk/, playbook, /apad`,
		television: `smart-tv, smarttv, googletv, android tv, andr0id, appletv, apple tv, tvos, hbbtv, web0s, netcast, bravia,
			viera/, viera;, nettv, philipstv, aquosbrowser, vidaa, opera tv, ce-html, directfb, espial, sraf, stbapp, tclwebkit,
			crkey, roku, playstation, xbox, nintendo`,
		platform: `linux, darwin, arm64, gecko, presto/, browser, lynx/, w3m/, fban/`,

		iOS:            `iphone, ipad, ipod, (iph, (ios, -ios, ; ios, /ios, crios/, fxios/, edgios/, opios/, vivaios/, fbios`,
		macOS:          `macintosh, mac os, macos, mac_, mac 10, macbook, (imac, macmini`,
		windows:        `windows, win32, win64, winnt, win98, win95`,
		linux:          `linux, ubuntu, debian, fedora, gentoo`,
		chromeOS:       `x11; cros, chromebook`,
		androidBrowser: `samsungbrowser/, miuibrowser/, huaweibrowser/, heytapbrowser/, vivobrowser/, oculusbrowser/, silk/, ; adr`,
		rareSystem: `windows phone, windows mobile, windows ce, iemobile, wpdesktop, zunewp, ; wds, kaios, tizen, sailfish,
			openharmony, (bb10, palmos, fuchsia, watchos, watch os, (apple tv, nintendo`,
	} {
		for text := range strings.SplitSeq(words, ",") {
			text = strings.TrimSpace(text)
			c.byStart[start(text)] = append(c.byStart[start(text)], word{text, sign})
		}
	}
	return c
}

func (c *Classifier) signsIn(lower string) signs {
	var found signs
	for ; len(lower) > 1; lower = lower[1:] {
		for _, w := range c.byStart[start(lower)] {
			if strings.HasPrefix(lower, w.text) {
				found |= w.sign
			}
		}
	}
	return found
}

func start(text string) int { return int(text[0]&31)<<5 | int(text[1]&31) }
