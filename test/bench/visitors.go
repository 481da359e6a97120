package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// visitors is a prime, so that a link does not always meet the same few.
const visitors = 1009

type visitor struct{ agent, referrer, language, address string }

// audience returns a made-up mix: mostly phones, some desktops and in-app browsers,
// one bot in twelve, each in several versions, coming from nowhere or from 60 sites.
func audience() []visitor {
	const webKit, chrome = " AppleWebKit/605.1.15 (KHTML, like Gecko) ", " AppleWebKit/537.36 (KHTML, like Gecko) "
	var agents []string
	for _, kind := range []struct {
		weight int
		format string
	}{
		{7, "Mozilla/5.0 (iPhone; CPU iPhone OS 18_%[1]d like Mac OS X)" + webKit + "Version/18.%[1]d Mobile/15E148 Safari/604.1"},
		{6, "Mozilla/5.0 (Linux; Android 10; K)" + chrome + "Chrome/1%02d.0.0.0 Mobile Safari/537.36"},
		{3, "Mozilla/5.0 (Windows NT 10.0; Win64; x64)" + chrome + "Chrome/1%02d.0.0.0 Safari/537.36"},
		{1, "Mozilla/5.0 (Windows NT 10.0; Win64; x64)" + chrome + "Chrome/1%02[1]d.0.0.0 Safari/537.36 Edg/1%02[1]d.0.0.0"},
		{1, "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)" + webKit + "Version/18.%d Safari/605.1.15"},
		{1, "Mozilla/5.0 (X11; Linux x86_64; rv:1%02[1]d.0) Gecko/20100101 Firefox/1%02[1]d.0"},
		{1, "Mozilla/5.0 (Linux; Android 14; SM-S9%02dB)" + chrome + "SamsungBrowser/27.0 Chrome/125.0.0.0 Mobile Safari/537.36"},
		{1, "Mozilla/5.0 (iPad; CPU OS 17_%[1]d like Mac OS X)" + webKit + "Version/17.%[1]d Mobile/15E148 Safari/604.1"},
		{1, "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X)" + webKit + "Mobile/22F76 Instagram 3%02d.0.0.21.85 " +
			"(iPhone15,2; iOS 18_5; en_US; en; scale=3.00; 1179x2556)"},
		{1, "WhatsApp/2.25.%d A"},
		{1, "Mozilla/5.0 (compatible; Googlebot/2.%d; +http://www.google.com/bot.html)"},
	} {
		for range kind.weight {
			agents = append(agents, kind.format)
		}
	}
	random := rand.New(rand.NewPCG(3, 0))
	mix := make([]visitor, visitors)
	for i := range mix {
		mix[i].agent = fmt.Sprintf(agents[random.IntN(len(agents))], random.IntN(40))
		if random.IntN(4) > 0 {
			mix[i].referrer = fmt.Sprintf("https://news%d.example.org/articles/todays-offers", random.IntN(1+random.IntN(60)))
		}
	}
	return mix
}

// proxiedAudience is the audience with languages, and with random addresses that a proxy names.
func proxiedAudience() []visitor {
	languages := []string{
		"en-US,en;q=0.9", "en-US,en;q=0.9", "en-GB,en;q=0.9", "de-DE,de;q=0.9,en;q=0.8", "fr-FR,fr;q=0.9", "ja", "pt-BR,pt;q=0.9",
	}
	random := rand.New(rand.NewPCG(4, 0))
	mix := audience()
	for i := range mix {
		mix[i].language = languages[random.IntN(len(languages))]
		mix[i].address = fmt.Sprintf("%d.%d.%d.%d", 11+random.IntN(115), random.IntN(256), random.IntN(256), random.IntN(256))
	}
	return mix
}

// replay returns the load of the audience opening a file's codes in order.
func (l *lab) replay(codes string) (load, error) { return l.replayAs(codes, audience()) }

func (l *lab) replayAs(codes string, mix []visitor) (load, error) {
	var lines strings.Builder
	for _, v := range mix {
		lines.WriteString(strings.Join([]string{v.agent, v.referrer, v.language, v.address}, "\t") + "\n")
	}
	file, err := l.writeFile(lines.String())
	return load{script: "replay.lua", args: func() []string { return []string{codes, file} }}, err
}
