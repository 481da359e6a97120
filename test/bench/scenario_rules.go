package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"ringlet/test/rig"
)

// fiveRules returns rules of five kinds, each with a destination of its own. Most visitors are tried against all of them.
func fiveRules(longURL string) []rig.Fields {
	conditions := []rig.Fields{
		{"query": rig.Fields{"source": "qr"}},
		{"network": []string{"198.51.100.0/24", "2001:db8::/32"}},
		{"country": []string{"DE", "AT", "CH"}},
		{"language": []string{"fr", "es"}},
		{"os": []string{"ios"}, "device": []string{"mobile", "tablet"}},
	}
	rules := make([]rig.Fields, len(conditions))
	for i, when := range conditions {
		rules[i] = rig.Fields{"when": when, "longUrl": strings.Replace(longURL, "/offers/", fmt.Sprintf("/offer%d/", i), 1)}
	}
	return rules
}

// redirectsByRules measures cached links with five rules against plain ones, on two nodes with the same visitors.
func redirectsByRules(ctx context.Context, l *lab) ([]figure, error) {
	plain, err := l.startWarmWith(ctx, func(rig.Fields, *rand.Rand) {})
	if err != nil {
		return nil, err
	}
	plain.name = "plain links"
	ruled, err := l.startWarmWith(ctx, func(link rig.Fields, _ *rand.Rand) { link["rules"] = fiveRules(link["longUrl"].(string)) })
	if err != nil {
		return nil, err
	}
	figures, err := l.compareCached(ctx, plain, ruled, "cached redirect with five rules", 1.25)
	if err != nil {
		return nil, err
	}
	return figures, l.profile(ctx, "rules", ruled.node, ruled.load)
}

// startWarmWith is startWarm for links that a function adds to, and visitors who come through a proxy.
func (l *lab) startWarmWith(ctx context.Context, add func(rig.Fields, *rand.Rand)) (subject, error) {
	node, err := l.startRinglet("--cache-size", "512MiB")
	if err != nil {
		return subject{}, err
	}
	links, err := l.sendBatchesWith(ctx, node.Client, l.links, batchSize/2, 2, add)
	if err != nil {
		return subject{}, err
	}
	codes, err := l.writeCodes(zipfOrder(links))
	if err != nil {
		return subject{}, err
	}
	work, err := l.replayAs(codes, proxiedAudience())
	if err != nil {
		return subject{}, err
	}
	work.duration = 3 * l.duration
	return ringletUnder(node, work), visitAll(ctx, node.Client, links)
}
