package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"sort"
	"strings"

	"ringlet/test/rig"
)

const batchSize = 1000

type link struct{ code, longURL string }

// destinationFormat returns a format, for Go and Lua alike, that turns a
// count and two random 28-bit numbers into a 100-byte URL. No two calls give
// formats that share a URL. The random part stands for a recipient's token,
// and keeps the store from compressing better than it would in use.
func (l *lab) destinationFormat() string {
	l.series++
	return fmt.Sprintf("https://shop.example.com/offers/%05d", l.series) +
		"/%010d?utm_source=campaign&utm_medium=sms&t=%07x%07x"
}

// seed stores n links.
func (l *lab) seed(ctx context.Context, client *rig.Client, n int) ([]link, error) {
	log.Printf("  storing %d links", n)
	return l.sendBatches(ctx, client, n, batchSize, 4)
}

// sendBatches stores n links, size to a request, with that many requests in flight.
func (l *lab) sendBatches(ctx context.Context, client *rig.Client, n, size, inFlight int) ([]link, error) {
	format := l.destinationFormat()
	links := make([]link, n)
	err := rig.Each((n+size-1)/size, inFlight, func(batch int) error {
		first := batch * size
		random := rand.New(rand.NewPCG(1, uint64(batch)))
		fields := make([]rig.Fields, min(size, n-first))
		for i := range fields {
			links[first+i].longURL = fmt.Sprintf(format, first+i, random.IntN(1<<28), random.IntN(1<<28))
			fields[i] = rig.Fields{"longUrl": links[first+i].longURL}
		}
		made, err := client.Batch(fields)
		if err != nil {
			return err
		}
		for i := range made {
			links[first+i].code = made[i].Code
		}
		return ctx.Err()
	})
	return links, err
}

// visitAll checks that each link answers 302 with its destination, which
// also brings it into the server's cache.
func visitAll(ctx context.Context, client *rig.Client, links []link) error {
	return rig.Each(len(links), connections, func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return client.Redirects(links[i].code, links[i].longURL)
	})
}

// zipfReads returns the load of visitors who open the k-th link in
// proportion to 1/k. The order is drawn here, so wrk only replays it.
func (l *lab) zipfReads(links []link) (load, error) {
	// math/rand's Zipf needs s > 1.
	cumulative := make([]float64, len(links))
	total := 0.0
	for k := range links {
		total += 1 / float64(k+1)
		cumulative[k] = total
	}
	random := rand.New(rand.NewPCG(2, 0))
	var codes strings.Builder
	for range 20 * len(links) {
		codes.WriteString(links[sort.SearchFloat64s(cumulative, total*random.Float64())].code + "\n")
	}
	file, err := l.writeFile(codes.String())
	return load{script: "replay.lua", args: func() []string { return []string{file} }}, err
}

// uniformReads returns the load of visitors who open all links equally often.
func (l *lab) uniformReads(links []link) (load, error) {
	file, err := l.writeCodes(links)
	return load{script: "uniform.lua", args: func() []string { return []string{file, fmt.Sprint(rand.Int32())} }}, err
}

// orderedReads returns the load of visitors who open the links in turn, which
// is the worst order for a cache that cannot hold them all.
func (l *lab) orderedReads(links []link) (load, error) {
	file, err := l.writeCodes(links)
	return load{script: "replay.lua", args: func() []string { return []string{file} }}, err
}

func (l *lab) writeCodes(links []link) (string, error) {
	var codes strings.Builder
	for _, each := range links {
		codes.WriteString(each.code + "\n")
	}
	return l.writeFile(codes.String())
}

// creates returns the load of a script that makes links to new destinations.
func (l *lab) creates(script string) load {
	return load{script: script, args: func() []string {
		return []string{rig.AdminKey, l.destinationFormat(), fmt.Sprint(batchSize)}
	}}
}
