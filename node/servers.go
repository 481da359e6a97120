package node

import (
	"cmp"
	"context"
	"net/http"
	"net/http/pprof"
	"net/netip"
	"net/url"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"ringlet/internal/server"
	"ringlet/internal/server/api"
	"ringlet/internal/server/edgeapi"
	"ringlet/internal/server/probe"
	"ringlet/internal/server/shlink"
	"ringlet/internal/server/web"
	"ringlet/internal/service/access"
	"ringlet/internal/service/history"
	"ringlet/internal/service/probes"
	"ringlet/internal/service/stats"
	"ringlet/internal/service/topology"
)

func (n *Node) buildServers(base *url.URL) error {
	app, err := web.New()
	if err != nil {
		return err
	}
	https := n.secureBase(base)
	signIn, err := n.newLogin(cmp.Or(https, base))
	if err != nil {
		return err
	}
	metrics, observeCall := newMetrics()
	domainProbes := &probes.Service{Domains: n.domains, Redirects: n.visits, Secret: n.store.Region().ShuffleKey, Now: n.cfg.Now}
	statistics := &stats.Service{Links: n.links, Clicks: n.newReporter(), Index: n.store, Domains: n.domains}
	n.api = api.New(api.Config{
		Links: n.links, Domains: n.domains, Blocklist: n.blocklist, Guard: n.guard, Sessions: n.sessions, Meter: n.meter,
		Stats: statistics, Tags: n.tags, Certificates: n.certificates, Probes: domainProbes,
		Topology: &topology.Service{
			Ring: n.cluster, Edges: n.edgeDirectory, Store: n.store, Domains: n.domains, Audit: n.audit, Region: n.cfg.Region, Now: n.cfg.Now,
		},
		Jobs: n.jobs, Bulk: n.bulk, Uploads: n.uploads, Move: n.move, Backups: n.backups, Edges: n.edges, Webhooks: n.webhooks,
		History: &history.Service{Log: n.audit, Guard: n.guard},
		Ready:   n.ready, RegionHealth: n.store.Health,
		CPU: n.cpu, FailedLogins: access.NewThrottle(n.cfg.FailedLoginRate, time.Minute), Proxies: n.front.proxies,
		Follow: n.visits.Follow, FollowGuarded: n.visits.FollowGuarded, Observe: observeCall,
		DefaultTTL: n.cfg.DefaultTTL, DeletedFor: n.cfg.GoneFor, CDNTTL: n.cfg.CDNTTL, CDNPurge: n.purger != nil, SignInURL: signIn.StartPath(),
		HTTPS: https, Now: n.cfg.Now, Version: n.cfg.Version, Logger: n.cfg.Logger,
	})
	mux := &server.Mux{Login: signIn, Web: app, API: n.api, Visits: n.visits, Challenge: n.challenge, HTTPS: https}
	mux.Shlink = shlink.New(shlink.Config{
		API: n.api, Links: n.links, Stats: statistics, Tags: n.tags, Domains: n.domains, Health: n.store.Health, Now: n.cfg.Now,
	})
	mux.Probes = &probe.Handler{Probes: domainProbes, Proxies: n.front.proxies, CPU: n.cpu, Region: n.cfg.Region, ReadOnly: n.move.ReadOnly}
	mux.Edges = edgeapi.New(edgeapi.Config{
		Edges: n.edges, Authenticate: n.api.Authenticate, CPU: n.cpu, HasPlainPort: https != nil, Logger: n.cfg.Logger,
	})
	n.listen(mux.Serve, internalRoutes(metrics, n.ready, func(host string) bool { return n.domains.Hosts().Serves(host) }))
	metrics.MustRegister(prometheus.CollectorFunc(n.collect)) // this collects once, so every part must be there
	return nil
}

// internalRoutes repeats two health routes, because a probe of the public port must be accepted like any other connection.
func internalRoutes(metrics prometheus.Gatherer, ready func(context.Context) error, serves func(host string) bool) *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /-/healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /-/readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := ready(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		}
	})
	// A proxy that gets certificates on demand, as Caddy does, asks this.
	mux.HandleFunc("GET /-/served", func(w http.ResponseWriter, r *http.Request) {
		if !serves(r.URL.Query().Get("domain")) {
			http.Error(w, "that is not one of this server's domains", http.StatusNotFound)
		}
	})
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /debug/pprof/", loopbackOnly(pprof.Index))
	mux.HandleFunc("GET /debug/pprof/profile", loopbackOnly(pprof.Profile))
	mux.HandleFunc("GET /debug/pprof/trace", loopbackOnly(pprof.Trace))
	return mux
}

// loopbackOnly keeps a route from other machines and pods, which must be able to reach
// the listener for metrics and peer calls. `kubectl port-forward` arrives on loopback.
func loopbackOnly(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		peer, err := netip.ParseAddrPort(r.RemoteAddr)
		if err != nil || !peer.Addr().IsLoopback() {
			http.Error(w, "pprof answers only on loopback: use kubectl port-forward or an SSH tunnel", http.StatusForbidden)
			return
		}
		next(w, r)
	}
}
