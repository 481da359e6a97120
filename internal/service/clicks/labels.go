package clicks

import (
	"cmp"
	"net/netip"
	"strings"

	"ringlet/geo"
	"ringlet/internal/visitor/useragent"
)

const (
	maxAgents = 8192
	// maxHosts bounds the referrers that one window can tell apart.
	maxHosts = 16384
)

// labelID is a label's place in [labeller.labels].
type labelID uint32

// traits is all that is kept of a visitor.
type traits struct {
	// bot is how the visit counts, and botAgent what its User-Agent alone says.
	bot, botAgent                              bool
	country, referrer, device, system, browser labelID
}

// labeller turns what visitors send into labels, and remembers recent answers.
type labeller struct {
	classifier *useragent.Classifier
	places     *geo.Database

	labels    []string
	ids       map[string]labelID
	agents    map[string]traits
	hosts     map[string]labelID
	countries map[string]labelID
	edges     map[string]labelID
}

func newLabeller(places *geo.Database) *labeller {
	l := &labeller{classifier: useragent.New(), places: places}
	l.reset()
	return l
}

// reset forgets everything, which invalidates every labelID.
func (l *labeller) reset() {
	*l = labeller{
		classifier: l.classifier, places: l.places,
		ids: map[string]labelID{}, agents: map[string]traits{}, hosts: map[string]labelID{}, countries: map[string]labelID{},
		edges: map[string]labelID{},
	}
}

func (l *labeller) id(label string) labelID {
	id, known := l.ids[label]
	if !known {
		id = labelID(len(l.labels))
		l.ids[label] = id
		l.labels = append(l.labels, label)
	}
	return id
}

// value returns a label without its dimension.
func (l *labeller) value(id labelID) string { return l.labels[id][1:] }

func (l *labeller) traits(v *visit, agent, host []byte) traits {
	t, known := l.agents[string(agent)]
	if !known {
		if len(l.agents) == maxAgents {
			clear(l.agents)
		}
		text := string(agent)
		class := l.classifier.Classify(text)
		t = traits{
			botAgent: class.Bot,
			device:   l.id(byDevice + class.Device), system: l.id(bySystem + class.System), browser: l.id(byBrowser + class.Browser),
		}
		l.agents[text] = t
	}
	t.bot = (t.botAgent || v.automatic) && !v.person
	t.country = l.country(v.country, v.client)
	t.referrer = l.referrer(host)
	return t
}

func (l *labeller) country(claimed [2]byte, client netip.Addr) labelID {
	code := l.places.ClaimedOrCountry(claimed[:], client)
	id, known := l.countries[code]
	if !known {
		id = l.id(byCountry + cmp.Or(code, unknown))
		l.countries[code] = id
	}
	return id
}

func (l *labeller) edge(name string) labelID {
	id, known := l.edges[name]
	if !known {
		id = l.id(byRegion + name)
		l.edges[name] = id
	}
	return id
}

func (l *labeller) referrer(authority []byte) labelID {
	id, known := l.hosts[string(authority)]
	switch {
	case known:
	case len(authority) == 0:
		id = l.id(byReferrer + direct)
		l.hosts[""] = id
	case len(l.hosts) >= maxHosts:
		id = l.id(otherReferrer)
	default:
		text := string(authority)
		id = l.id(byReferrer + hostName(text))
		l.hosts[text] = id
	}
	return id
}

// hostName returns the host of an authority, or other if it has none that a browser would send.
func hostName(authority string) string {
	host, _, _ := strings.Cut(authority[strings.LastIndexByte(authority, '@')+1:], ":")
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if len(authority) > maxHostBytes || host == "" || host == direct || strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") != "" {
		return other
	}
	return host
}
