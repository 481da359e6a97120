package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"ringlet/test/rig"
)

const (
	sampleLinks = 60
	sampleAlias = "sale"
	sampleTag   = "sample"
	// browser is a User-Agent that counts as a person. curl's own is a bot's.
	browser = "Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0"
)

// seed makes links in the first region and opens them everywhere, so that the
// caches have something to show. It returns a code that nobody has opened.
func seed(d *deployment) (code string, err error) {
	home := d.regions[0].nodes[0].server
	wanted := []rig.Fields{
		{"longUrl": "https://example.com/made-in-" + d.regions[0].name},
		{"longUrl": "https://example.com/spring-sale", "alias": sampleAlias, "title": "Spring sale"},
	}
	for i := len(wanted); i < sampleLinks; i++ {
		wanted = append(wanted, rig.Fields{"longUrl": fmt.Sprint("https://example.com/articles/", i), "tags": []string{sampleTag}})
	}
	links, err := home.Batch(wanted)
	if err != nil {
		return "", err
	}
	for _, r := range d.regions {
		for i, l := range links[1:] {
			// Twice, so that there are hits as well as misses.
			for range 2 {
				if err := r.nodes[i%nodesPerRegion].server.Redirects(l.Code, l.LongURL); err != nil {
					return "", err
				}
			}
		}
	}
	return links[0].Code, nil
}

// printTour says what runs and what to try. Commands stand alone on their
// lines, since not every shell takes a pasted comment.
func printTour(w io.Writer, d *deployment, code string) {
	fmt.Fprintln(w)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NODE\tURL\tPID")
	for _, n := range d.nodes() {
		name := n.name
		if n == d.edge {
			name += " (edge)"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\n", name, n.url(), n.server.PID())
	}
	table.Flush()

	step := func(what string, commands ...string) {
		fmt.Fprintf(w, "\n%s\n    %s\n", what, strings.Join(commands, "\n    "))
	}
	us, eu := d.regions[0].nodes, d.regions[1].nodes
	victim := us[len(us)-1]
	step("In another terminal, paste this first:",
		fmt.Sprintf(`export PATH=%s:"$PATH"`, shellQuote(filepath.Dir(d.binary))),
		fmt.Sprintf("export RINGLET_SERVER=%s RINGLET_KEY=%s", us[0].url(), d.key))
	step("See both rings, and what a fourth node would take over:",
		"ringlet ring status --all-regions",
		"ringlet ring plan --add 1")
	step("Follow a link in eu that was made in us, then see who cached it there:",
		fmt.Sprintf("curl -I %s/%s", eu[0].url(), code),
		fmt.Sprintf("ringlet ring locate %s --server %s", code, eu[0].url()))
	step("Change a link in us, and see eu follow within two seconds:",
		fmt.Sprintf("ringlet link edit %s --url https://example.com/summer-sale", sampleAlias),
		fmt.Sprintf("sleep 2; curl -I %s/%s", eu[1].url(), sampleAlias))
	step(fmt.Sprintf("Open it at the edge as a person would, and find the click under %s:", d.edge.name),
		fmt.Sprintf("curl -i -A '%s' %s/%s", browser, d.edge.url(), sampleAlias),
		"sleep 10; ringlet link stats "+sampleAlias)
	step("Change it again, and see the edge follow within three seconds:",
		fmt.Sprintf("ringlet link edit %s --url https://example.com/autumn-sale", sampleAlias),
		fmt.Sprintf("sleep 3; curl -I %s/%s", d.edge.url(), sampleAlias))
	step("Send a campaign ahead to the edge, then see its cache, lag and hit rate:",
		"ringlet edge warm --tag "+sampleTag,
		"ringlet ring status")
	step(fmt.Sprintf("Kill %s. Links still work, the ring closes over it, and in %s it is started again:", victim.name, downFor),
		fmt.Sprint("kill -9 ", victim.server.PID()),
		fmt.Sprintf("curl -I %s/%s", us[0].url(), code),
		"ringlet ring check",
		"ringlet ring status --watch")
	fmt.Fprint(w, "\nCtrl-C here stops everything and deletes the data.\n\n")
}

func shellQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
