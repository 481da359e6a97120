package domaincheck

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"syscall"
	"time"

	"ringlet/internal/concurrency/retry"
	"ringlet/internal/link/shorturl"
	"ringlet/internal/service/probes"
)

// outcome says whether an address leads to this Ringlet.
type outcome int

const (
	reached outcome = iota
	missed
	// noRoute is for an address that this machine cannot try, as it has no IPv6.
	noRoute
	// unknown is for one that may be right, but whose TLS or proxy is broken.
	unknown
)

// result is all that was seen at one address.
type result struct {
	address  netip.AddrPort
	outcome  outcome
	findings []Finding
}

func (t *target) check(ctx context.Context) result {
	r := t.sendFirst(ctx)
	if r.answer == nil {
		outcome, finding := t.explainMiss(r)
		return result{address: t.address, outcome: outcome, findings: []Finding{finding}}
	}
	findings := []Finding{judgeServer(r.answer)}
	if t.site.Scheme == "https" {
		findings = append(findings, t.judgeCertificate(r.chain)...)
	}
	findings = append(findings, t.judgeHost(r.answer), t.judgeVisitor(r), t.checkLocation(ctx), t.checkBodies(ctx))
	if plain := t.plainTarget(); plain != nil {
		findings = append(findings, plain.checkPlain(ctx))
	}
	return result{address: t.address, outcome: reached, findings: findings}
}

// sendFirst repeats a handshake that the server ends with an alert.
// Caddy does so when several names ask for their first certificate at once.
func (t *target) sendFirst(ctx context.Context) (r reply) {
	_ = retry.Policy{First: 50 * time.Millisecond, Longest: time.Second, Attempts: 5}.Do(ctx, func() error { // r has the error
		r = t.send(ctx, "", nil)
		if alert, ok := errors.AsType[*net.OpError](r.err); ok && alert.Op == "remote error" {
			return alert
		}
		return nil
	})
	return r
}

func judgeServer(answer *probes.Answer) Finding {
	if answer.ReadOnly {
		return warning(Server, "The old server of a move answers, so links that were made on the new one do not open.").
			withFix("Once the new server is ready, lead the domain to it.")
	}
	if answer.Edge != "" {
		return passed(Server, "This Ringlet answers through the edge %s, in the region %s.", answer.Edge, answer.Region)
	}
	return passed(Server, "This Ringlet answers, in the region %s.", answer.Region)
}

// explainMiss says what answered in place of this Ringlet.
func (t *target) explainMiss(r reply) (outcome, Finding) {
	port := t.address.Port()
	_, plain := errors.AsType[tls.RecordHeaderError](r.err)
	switch {
	case errors.Is(r.err, syscall.ENETUNREACH) || errors.Is(r.err, syscall.EADDRNOTAVAIL) || errors.Is(r.err, syscall.EAFNOSUPPORT):
		return noRoute, warning(Server, "This machine has no route to the address, so it was not checked.").
			withFix("Run the check on a machine that has one. For an AAAA record, it needs IPv6.")
	case !r.local.IsValid():
		return missed, problem(Server, "Nothing answers on port %d: %s.", port, cause(r.err)).
			withFix("Have Ringlet (--listen) or its proxy listen on that port, and open it in the firewall.")
	case plain:
		return unknown, problem(Certificate, "Port %d answers without TLS, but the domain's links start with https://.", port).
			withFix("Start Ringlet with --acme or --tls-cert, or give the proxy a certificate.")
	case t.site.Scheme == "https" && r.chain == nil:
		return unknown, problem(Certificate, "The TLS handshake fails, as it does when there is no certificate for the name: %s.", cause(r.err)).
			withFix("%s", t.howToGetCertificate())
	case r.err != nil:
		return missed, problem(Server, "Port %d takes the connection, but gives no HTTP answer: %s.", port, cause(r.err)).
			withFix("If that port has TLS, start --base-url with https://. Otherwise see what listens there.")
	case r.status == http.StatusServiceUnavailable && r.header.Get("Content-Type") == "application/problem+json":
		return unknown, problem(Server, "The answer is %s, as from an edge that has lost its origin, or an overloaded node.", r.describe()).
			withFix("See the log of what listens there. An edge needs an --origin that answers, and a --key that is in force.")
	case r.status >= http.StatusBadGateway && r.status <= http.StatusGatewayTimeout:
		return unknown, problem(Server, "The answer is %s, as from a proxy that cannot reach Ringlet.", r.describe()).
			withFix("Make sure that Ringlet runs, and that the proxy passes requests to its --listen address.")
	case r.header.Get("Location") != "":
		return missed, problem(Server, "The answer is not this Ringlet's, but a redirect to %.200s.", r.redirectsTo()).
			withFix("Turn off any forwarding of the domain, and have the proxy pass every path to Ringlet. " +
				"If it only sends http:// to https://, start --base-url with https://.")
	case r.status == http.StatusNotFound && r.header.Get("Content-Type") == "application/problem+json":
		return missed, problem(Server, "Another Ringlet seems to answer: one with other links, or of an earlier release.").
			withFix("Lead the domain to this server, or give that one's URL with --server.")
	}
	return missed, problem(Server, "The answer is not this Ringlet's, but %s.", r.describe()).
		withFix("If that is your proxy, have it pass every path of this domain to Ringlet, those under /-/ too.")
}

// describe names a reply's status and the program that sent it, or why none came.
func (r reply) describe() string {
	if r.err != nil {
		return "no answer (" + cause(r.err) + ")"
	}
	text := strings.TrimSpace(fmt.Sprint(r.status, " ", http.StatusText(r.status)))
	if program := r.header.Get("Server"); program != "" {
		text += fmt.Sprintf(" from %.40s", program)
	}
	return text
}

// redirectsTo leaves out the probe's own path.
func (r reply) redirectsTo() string {
	place, _, _ := strings.Cut(r.header.Get("Location"), probes.Path)
	return place
}

func (t *target) judgeHost(answer *probes.Answer) Finding {
	const fix = `Have the proxy pass Host on. In nginx, add "proxy_set_header Host $http_host;".`
	kept := shorturl.ParseHost(answer.Host).Name == shorturl.ParseHost(t.site.Host).Name
	switch {
	case !kept && answer.Domain != t.probe.Domain:
		return problem(Host, "The Host header is lost: Ringlet gets %q, so this domain's links get the destinations of %s.",
			answer.Host, answer.Domain).withFix(fix)
	case !kept:
		return problem(Host, "The Host header is lost: Ringlet gets %q, so it cannot tell domains apart, and signing in can fail.", answer.Host).
			withFix(fix)
	case answer.Domain != t.probe.Domain:
		return problem(Host, "The node that answers gives this name the links of %s.", answer.Domain).
			withFix("A new domain reaches all nodes within seconds. If this stays, give every node the same --base-url and store.")
	}
	return passed(Host, "The Host header arrives, so visitors get this domain's links.")
}
