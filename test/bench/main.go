// Bench measures Ringlet beside nginx and bare gocql, and prints the figures as Markdown.
//
// Timings on shared machines drift, so targets are ratios to a baseline's runs
// that are interleaved with Ringlet's. The exit code is 1 if a target is
// missed or a run goes wrong. The scenarios cluster, campaign-statements and restore, and those named
// for Cassandra, need Java. edge-latency and edge-idle need root.
//
//	go run ./test/bench
//	go run ./test/bench -scenarios cassandra,cluster
//	go run ./test/bench -scenarios redirect -against /path/to/an/older/ringlet
//	go run ./test/bench -scenarios redirect -duration 2s -runs 1 -cpuprofile /tmp/profiles
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A scenario measures one kind of work. Servers that it starts through the
// lab are stopped when it returns.
type scenario struct {
	name    string
	measure func(context.Context, *lab) ([]figure, error)
}

// calledBy reports whether a name in -scenarios selects the scenario. "overload" and "edge" select all their kinds.
func (s scenario) calledBy(name string) bool {
	return s.name == name || (name == "overload" || name == "edge") && strings.HasPrefix(s.name, name+"-")
}

func scenarios() []scenario {
	return []scenario{
		{"redirect", cachedRedirects},
		{"rules", redirectsByRules},
		{"connect", newConnections},
		{"connect-tls", newTLSConnections},
		{"latency", latencyOnEmbedded},
		{"cold", coldRedirectsOnEmbedded},
		{"create", singleCreates},
		{"batch", batchCreates},
		{"memory", peakMemory},
		{"import", importScaling},
		{"upload", uploadScaling},
		{"referrers", newReferrers},
		{"stats", statsOnEmbedded},
		{"audit", auditOnEmbedded},
		{"campaigns", campaignsOnEmbedded},
		{"mend", mendOnEmbedded},
		{"overload-connect", overloadByConnections},
		{"overload-tls", overloadByHandshakes},
		{"overload-cold", overloadByColdVisits},
		{"overload-create", overloadByCreates},
		{"overload-idle", overloadBesideIdlers},
		{"connections", manyConnections},
		{"neighbour", neighbourOnEmbedded},
		{"edge-latency", latencyThroughEdge},
		{"edge-cpu", cachedOnEdge},
		{"edge-idle", idleEdges},
		{"scale", storeScaling},
		// In this order, so that Cassandra is not still compacting while CPU is measured.
		{"cluster", clusterCosts},
		{"redirect-cassandra", cachedOnCassandra},
		{"latency-cassandra", latencyOnCassandra},
		{"cold-cassandra", coldOnCassandra},
		{"cassandra", writesOnCassandra},
		{"neighbour-cassandra", neighbourOnCassandra},
		{"import-cassandra", importOnCassandra},
		{"restore", backupAndRestore},
		{"stats-cassandra", statsOnCassandra},
		{"audit-cassandra", auditOnCassandra},
		{"disk-cassandra", diskOnCassandra},
		{"campaign-statements", campaignStatements},
		{"campaigns-cassandra", campaignsOnCassandra},
		{"mend-cassandra", mendOnCassandra},
	}
}

// method holds the settings that figures depend on.
type method struct {
	duration    time.Duration
	runs        int
	links       int
	memoryLinks int
	// campaignLinks is the larger size of the scenarios for campaigns and mends.
	campaignLinks int
	// rate is the redirects a second at which latency is measured.
	rate               int
	scaleFrom, scaleTo int
}

// fullMethod is the method that the targets are set for.
func fullMethod() method {
	return method{
		duration: 10 * time.Second, runs: 3, links: 100_000, memoryLinks: 1_000_000, campaignLinks: 1_000_000,
		rate: 20_000, scaleFrom: 1_000_000, scaleTo: 10_000_000,
	}
}

type options struct {
	method
	scenarios          []scenario
	serverCPU, loadCPU int
	binary, profileDir string
	// against is the other ringlet of the redirect scenario, or empty for nginx.
	against    string
	shareCores bool
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context) error {
	if len(os.Args) == 4 && os.Args[1] == crowdCommand {
		return runCrowdProcess(ctx, os.Args[2], os.Args[3])
	}
	opts, err := parseFlags()
	if err != nil {
		return err
	}
	l, err := newLab(opts)
	if err != nil {
		return err
	}
	defer l.close()

	var figures []figure
	var failures []error
	for _, s := range opts.scenarios {
		log.Printf("%s:", s.name)
		measured, err := s.measure(ctx, l)
		l.stopServers()
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		figures = append(figures, measured...)
	}
	fmt.Print(report(figures, opts.method, l.nginxPath))
	for _, f := range figures {
		if f.missed {
			failures = append(failures, fmt.Errorf("target missed: %s", f.name))
		}
	}
	return errors.Join(failures...)
}

func parseFlags() (options, error) {
	var names []string
	for _, s := range scenarios() {
		names = append(names, s.name)
	}
	opts := options{method: fullMethod()}
	chosen := flag.String("scenarios", strings.Join(names, ","), "what to measure, separated by commas; overload and edge mean all kinds")
	flag.DurationVar(&opts.duration, "duration", opts.duration, "length of a run, in whole seconds")
	flag.IntVar(&opts.runs, "runs", opts.runs, "runs to take the median of")
	flag.IntVar(&opts.links, "links", opts.links, "links stored before a timed scenario")
	flag.IntVar(&opts.memoryLinks, "memory-links", opts.memoryLinks,
		"links stored for the memory and cold scenarios, rows of the large import, and events of the long audit log")
	flag.IntVar(&opts.campaignLinks, "campaign-links", opts.campaignLinks, "links of the larger store of campaigns, and of the large mend")
	flag.IntVar(&opts.rate, "rate", opts.rate, "redirects a second in the latency scenarios; creates are a hundredth of it")
	flag.IntVar(&opts.scaleFrom, "scale-from", opts.scaleFrom, "links at the scale scenario's first size")
	flag.IntVar(&opts.scaleTo, "scale-to", opts.scaleTo, "links at its second size")
	flag.StringVar(&opts.binary, "binary", "", "`path` of a ringlet to measure, instead of building one")
	flag.StringVar(&opts.against, "against", "", "`path` of another ringlet, which the redirect scenario measures by turns in place of nginx")
	flag.IntVar(&opts.serverCPU, "server-cpu", 0, "core for the server")
	flag.IntVar(&opts.loadCPU, "load-cpu", 1, "core for wrk")
	flag.StringVar(&opts.profileDir, "cpuprofile", "", "`folder` for a CPU profile of each scenario, taken in an extra run")
	flag.BoolVar(&opts.shareCores, "share-cores", false, "in the races with bare gocql, pin nothing: shows what the whole machine can do")
	flag.Parse()

	switch {
	case flag.NArg() > 0:
		return opts, fmt.Errorf("unexpected argument %q; choose with -scenarios", flag.Arg(0))
	case opts.duration < time.Second || opts.duration%time.Second != 0:
		return opts, errors.New("-duration must be whole seconds, 1s or more")
	case min(opts.runs, opts.links, opts.memoryLinks, opts.rate, opts.scaleFrom) < 1:
		return opts, errors.New("-runs, -links, -memory-links, -rate and -scale-from must be 1 or more")
	case opts.campaignLinks < 10_000:
		return opts, errors.New("-campaign-links must be 10000 or more")
	case opts.scaleTo <= opts.scaleFrom:
		return opts, errors.New("-scale-to must be more than -scale-from")
	case opts.serverCPU == opts.loadCPU:
		return opts, errors.New("-server-cpu and -load-cpu must differ")
	}
	for name := range strings.SplitSeq(*chosen, ",") {
		matches := slices.DeleteFunc(scenarios(), func(s scenario) bool { return !s.calledBy(name) })
		if len(matches) == 0 {
			return opts, fmt.Errorf("no scenario %q; there are %s", name, strings.Join(names, ", "))
		}
		opts.scenarios = append(opts.scenarios, matches...)
	}
	return opts, nil
}
