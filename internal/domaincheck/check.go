// Package domaincheck opens a short domain as a visitor would, and says what is wrong between here and the server.
//
// It needs only a probe, so it has no key that it could give away. It opens no link and follows no redirect.
package domaincheck

import (
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"ringlet/client/wire"
)

// Topic is what a finding is about.
type Topic string

// The topics, in the order of a report.
const (
	DNS         Topic = "dns"
	Server      Topic = "server"
	Certificate Topic = "certificate"
	Host        Topic = "host"
	Visitor     Topic = "visitor"
	Limits      Topic = "limits"
	HTTP        Topic = "http"
)

var topics = []Topic{DNS, Server, Certificate, Host, Visitor, Limits, HTTP}

// State is how bad a finding is.
type State string

// The states. A Warning is for what may be in order, or cannot be judged from this machine. It does not fail the check.
const (
	OK      State = "ok"
	Warning State = "warning"
	Problem State = "problem"
)

// Finding is one thing that the check saw.
type Finding struct {
	Topic  Topic  `json:"topic"`
	State  State  `json:"state"`
	Detail string `json:"detail"`
	// Fix says how to mend it.
	Fix string `json:"fix,omitempty"`
	// Addresses are those at which it was seen, unless that is all of the domain's.
	Addresses []netip.AddrPort `json:"addresses,omitempty"`
}

func passed(topic Topic, format string, args ...any) Finding {
	return Finding{Topic: topic, State: OK, Detail: fmt.Sprintf(format, args...)}
}

func warning(topic Topic, format string, args ...any) Finding {
	return Finding{Topic: topic, State: Warning, Detail: fmt.Sprintf(format, args...)}
}

func problem(topic Topic, format string, args ...any) Finding {
	return Finding{Topic: topic, State: Problem, Detail: fmt.Sprintf(format, args...)}
}

func (f Finding) withFix(format string, args ...any) Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

// Report is the outcome for one domain.
type Report struct {
	Name      string           `json:"name"`
	URL       string           `json:"url"`
	OK        bool             `json:"ok"`
	Addresses []netip.AddrPort `json:"addresses"`
	Findings  []Finding        `json:"findings"`
}

// Checker says how domains are reached from this machine.
type Checker struct {
	// Overrides take the place of DNS. The first that matches counts.
	Overrides []Override
	Resolver  *net.Resolver
	// Roots are the trusted authorities. Nil means the system's.
	Roots *x509.CertPool
	// Timeout bounds each lookup and request.
	Timeout time.Duration
	// SendFor is how long each large body is sent at most.
	SendFor time.Duration
	// SpareUpload has the largest upload only announced, which most proxies refuse just the same. The largest batch is still sent.
	SpareUpload bool
	Now         func() time.Time
}

// Check tries a probe at each of its domain's addresses. It fails only for a probe that is malformed, or if ctx ends.
func (c Checker) Check(ctx context.Context, probe *wire.Probe) (Report, error) {
	site, err := url.Parse(probe.URL)
	if err != nil {
		return Report{}, fmt.Errorf("read the probe of %s: %w", probe.Domain, err)
	}
	addresses, lookup := c.lookUp(ctx, site)
	results := make([]result, len(addresses))
	var checks sync.WaitGroup
	for i, address := range addresses {
		t := &target{Checker: c, probe: probe, site: site, address: address}
		checks.Go(func() { results[i] = t.check(ctx) })
	}
	checks.Wait()

	report := Report{Name: site.Host, URL: site.Scheme + "://" + site.Host, Addresses: append([]netip.AddrPort{}, addresses...)}
	report.Findings = append([]Finding{judgeAddresses(lookup, results)}, merge(results)...)
	report.OK = !slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.State == Problem })
	return report, ctx.Err()
}

// merge lists each finding once, by topic.
func merge(results []result) (merged []Finding) {
	for _, r := range results {
		for _, finding := range r.findings {
			at := slices.IndexFunc(merged, func(other Finding) bool { return other.Detail == finding.Detail })
			if at < 0 {
				at = len(merged)
				merged = append(merged, finding)
			}
			merged[at].Addresses = append(merged[at].Addresses, r.address)
		}
	}
	for i := range merged {
		if len(merged[i].Addresses) == len(results) {
			merged[i].Addresses = nil
		}
	}
	slices.SortStableFunc(merged, func(a, b Finding) int { return slices.Index(topics, a.Topic) - slices.Index(topics, b.Topic) })
	return merged
}

// FormatAddresses lists addresses for a person, without the usual ports.
func FormatAddresses(addresses []netip.AddrPort) string {
	var texts []string
	for _, address := range addresses {
		if address.Port() == httpPort || address.Port() == httpsPort {
			texts = append(texts, address.Addr().String())
		} else {
			texts = append(texts, address.String())
		}
	}
	return strings.Join(texts, ", ")
}
