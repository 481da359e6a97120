package useragent

import "strings"

// signs is a set of things that a header's words give away.
type signs uint16

const (
	// job: it says what kind of program it is.
	job signs = 1 << iota
	// phoneMaker: it has "bot" in it for an innocent reason.
	phoneMaker
	// compatible: it borrows Mozilla's name for a program of its own.
	compatible
	// explorer: it is one of the browsers that do the same.
	explorer
	// library: it names a language or an HTTP library.
	library
	// webView: it is Android's browser inside an app.
	webView

	desktop
	handheld
	tablet
	television
	// platform: it names a system or an engine, but no kind of device.
	platform

	anyPlatform = desktop | handheld | tablet | television | platform
)

// vocabulary finds all its words in one pass over a header.
type vocabulary struct {
	// byStart holds the words by a hash of their first two bytes.
	byStart [1024][]word
}

type word struct {
	text string
	sign signs
}

func newVocabulary() *vocabulary {
	v := new(vocabulary)
	for sign, words := range map[signs]string{
		job: `crawl, spider, scrap, scan, index, archiv, fetch, feed, preview, externalhit, proxy, screenshot, thumbnail,
			monitor, uptime, synthetic, check, probe, validat, verif, inspect, audit, security, agent,
			headless, lighthouse, phantomjs, selenium, playwright, puppeteer, google-, google)`,
		phoneMaker: `cubot`,
		webView:    `; wv)`,
		compatible: `compatible`,
		explorer:   `msie, konqueror, browse, haiku, beos, amiga`,
		library:    `http, curl, wget, python, java/, php, perl, ruby/, node, powershell`,
		desktop:    `windows, win32, win64, x64, macintosh, mac os, mac_, mac 10, x11, bsd, sunos, haiku, beos, amiga, morphos`,
		handheld:   `android, iphone, ipod, (ios, -ios, ; ios, mobile, phone, blackberry, symbian, midp, up.browser, nokia, htc`,
		tablet:     `ipad, tablet;, kindle, silk/, playbook`,
		television: `smart-tv, smarttv, googletv, android tv, appletv, apple tv, hbbtv, web0s, bravia, crkey, roku,
			playstation, xbox, nintendo`,
		platform: `linux, darwin, arm64, gecko, presto/, browser, lynx/, w3m/, fban/`,
	} {
		for text := range strings.SplitSeq(words, ",") {
			text = strings.TrimSpace(text)
			v.byStart[start(text)] = append(v.byStart[start(text)], word{text, sign})
		}
	}
	return v
}

func (v *vocabulary) signsIn(lower string) signs {
	var found signs
	for ; len(lower) > 1; lower = lower[1:] {
		for _, w := range v.byStart[start(lower)] {
			if strings.HasPrefix(lower, w.text) {
				found |= w.sign
			}
		}
	}
	return found
}

func start(text string) int { return int(text[0]&31)<<5 | int(text[1]&31) }
