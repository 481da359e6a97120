package transfer

import (
	"fmt"
	"net"
	"net/url"
	"strings"

	"golang.org/x/net/idna"

	"ringlet/internal/client"
)

// maxWarnedDomains bounds the warnings about a column that holds anything but short domains.
const maxWarnedDomains = 100

// domains decides where links go. A domain is given by its name, and the default one as "".
type domains struct {
	served map[string]client.Domain
	// otherwise takes the links whose own domain is not served.
	otherwise client.Domain
	chosen    bool
	warned    map[string]bool
}

func newDomains(list []client.Domain, chosen string) (*domains, error) {
	d := &domains{served: map[string]client.Domain{}, otherwise: list[0], chosen: chosen != "", warned: map[string]bool{}}
	for _, served := range list {
		if _, taken := d.served[hostName(served.Name)]; !taken {
			d.served[hostName(served.Name)] = served
		}
	}
	if d.chosen {
		var ok bool
		if d.otherwise, ok = d.served[hostName(chosen)]; !ok {
			return nil, fmt.Errorf(`--domain: this server does not have %.100q; add it with "ringlet domain add" first`, chosen)
		}
	}
	return d, nil
}

// hostName spells a host as the server does, whatever is written around it.
func hostName(text string) string {
	if _, rest, found := strings.Cut(text, "://"); found {
		text = rest
	}
	if text, _, _ = strings.Cut(text, "/"); strings.Contains(text, ":") {
		if host, _, err := net.SplitHostPort(text); err == nil {
			text = host
		}
	}
	text = strings.Trim(strings.ToLower(text), ".[]")
	if isAccented(text) {
		if ascii, err := idna.Lookup.ToASCII(text); err == nil {
			return ascii
		}
	}
	return text
}

// place returns the domain for a link from host and, once for each host, a warning if old links will not reach it.
func (d *domains) place(a address) (name, warning string) {
	host := hostName(a.host)
	target, ok := d.served[host]
	if !ok {
		target = d.otherwise
	}
	if !target.Default {
		name = target.Name
	}
	if ok || d.chosen || a.code == "" || d.warned[host] || len(d.warned) == maxWarnedDomains {
		return name, ""
	}
	d.warned[strings.Clone(host)] = true
	warning = fmt.Sprintf("this server does not have the domain %.100s, so its links go on the default domain, %s", host, target.Name)
	switch host {
	case "":
		return name, fmt.Sprintf("the file names no domain, so its links go on the default domain, %s; the old short URLs work only if their domain points here. --domain picks another", target.Name)
	case "bit.ly", "bitly.com", "j.mp", "dub.sh", "kutt.it", "tinyurl.com", "rebrand.ly":
		return name, warning + "; the old short URLs will not lead here, because " + host + " is not yours to point at this server"
	}
	return name, warning + `; the old short URLs work only if that domain points here. To keep its codes apart, run "ringlet domain add" first`
}

// belowBase takes the path of the server's base URL off one of its own short URLs.
func (d *domains) belowBase(host, path string) string {
	if served, ok := d.served[hostName(host)]; ok && strings.Count(served.URL, "/") > 2 {
		if base, err := url.Parse(served.URL); err == nil {
			return strings.TrimPrefix("/"+path, base.EscapedPath()+"/")
		}
	}
	return path
}
