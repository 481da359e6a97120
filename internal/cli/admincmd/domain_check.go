package admincmd

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/domaincheck"
	"ringlet/internal/outbound/tlsclient"
)

const (
	domainsAtOnce = 8
	// checkTimeout is the default of --timeout. No visitor waits as long as the API's clients do.
	checkTimeout = 10 * time.Second
	sendFor      = 3 * time.Second
)

// checkVerdict is what `domain check --json` prints.
type checkVerdict struct {
	OK      bool                 `json:"ok"`
	Domains []domaincheck.Report `json:"domains"`
}

func newDomainCheck(env console.Env) *cobra.Command {
	var name string
	checker := domaincheck.Checker{Resolver: net.DefaultResolver, Timeout: checkTimeout, SendFor: sendFor, Now: env.Now}
	cmd := &cobra.Command{
		Use:        "check [NAME]",
		SuggestFor: []string{"verify", "test"},
		Short:      "Open a domain from this machine, and say what is wrong and how to mend it",
		Long: `Open a short domain, or all of them, from this machine as a visitor would. It checks DNS, the
certificate, port 80, and what a proxy does to the Host header, the visitor's address and large requests.

It exits with 1 if it finds a problem. It counts no click, and the key goes only to --server,
to which --resolve, --dns and --ca do not apply.`,
		Example: `  ringlet domain check
  ringlet domain check go.example.com
  ringlet domain check go.example.com --resolve 203.0.113.7    # before DNS is switched`,
		Args: flags.ArgumentOrFlag("name", "the domain's name"),
	}
	f := cmd.Flags()
	nameFlag(f, &name)
	f.Func("resolve", "use this `ADDRESS` instead of DNS, or HOST:PORT:ADDRESS for one domain; can be repeated", func(text string) error {
		override, err := domaincheck.ParseOverride(text)
		checker.Overrides = append(checker.Overrides, override)
		return err
	})
	f.Var(flags.Parsed(&checker.Resolver, "", domaincheck.ParseResolver), "dns", "ask the name server at this `ADDRESS`, not this machine's")
	f.Var(flags.Parsed(&checker.Roots, "", tlsclient.ReadAuthorities), "ca", "for the domains, trust only the authorities in this PEM `FILE`")
	flags.Spellings(f, map[string]string{"cacert": "ca"})

	return remote.OwnJSON(remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error {
		if f.Changed("timeout") {
			checker.Timeout = s.Timeout
		}
		s.TellVariables("Using", "resolve", "dns", "ca")
		names, err := namesToCheck(ctx, s, name)
		if err != nil {
			return err
		}
		reports, err := checkDomains(ctx, s, checker, names)
		if err != nil {
			return err
		}
		failure := failureOf(reports)
		if s.JSON {
			return cmp.Or(console.PrintJSON(s.Stdout, checkVerdict{OK: failure == nil, Domains: reports}), failure)
		}
		return cmp.Or(printReports(s, reports), failure)
	}))
}

func namesToCheck(ctx context.Context, s remote.Session, name string) (names []string, err error) {
	if name != "" {
		return []string{name}, nil
	}
	list, err := s.API.ListDomains(ctx)
	if err != nil {
		return nil, err
	}
	for _, domain := range list.Domains {
		names = append(names, domain.Name)
	}
	return names, nil
}

func checkDomains(ctx context.Context, s remote.Session, checker domaincheck.Checker, names []string) ([]domaincheck.Report, error) {
	reports := make([]domaincheck.Report, len(names))
	err := fanout.Each(len(names), domainsAtOnce, func(i int) error {
		probe, err := s.API.DomainProbe(ctx, names[i])
		if err != nil {
			return err
		}
		own := checker
		own.SpareUpload = i > 0 // or a few domains would cost gigabytes
		reports[i], err = own.Check(ctx, probe)
		return err
	})
	return reports, err
}

func failureOf(reports []domaincheck.Report) error {
	var failed []string
	for _, report := range reports {
		if !report.OK {
			failed = append(failed, report.Name)
		}
	}
	if failed == nil {
		return nil
	}
	return fmt.Errorf("the check failed for %s", strings.Join(failed, ", "))
}

func printReports(s remote.Session, reports []domaincheck.Report) error {
	const columns = "  %-7s  %-11s  "
	indent := fmt.Sprintf(columns, "", "")
	out := bufio.NewWriter(s.Stdout)
	for i, report := range reports {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, console.Printable(report.URL))
		for _, finding := range report.Findings {
			var lines []string
			for _, paragraph := range describeFinding(finding) {
				lines = append(lines, s.Wrap(s.Stdout, console.Printable(paragraph), len(indent))...)
			}
			state := string(finding.State)
			if finding.State == domaincheck.Problem {
				state = strings.ToUpper(state)
			}
			fmt.Fprintf(out, columns+"%s\n", state, finding.Topic, strings.Join(lines, "\n"+indent))
		}
	}
	return out.Flush()
}

func describeFinding(finding domaincheck.Finding) (paragraphs []string) {
	if len(finding.Addresses) > 0 {
		finding.Detail = "At " + domaincheck.FormatAddresses(finding.Addresses) + ": " + finding.Detail
	}
	return slices.DeleteFunc([]string{finding.Detail, finding.Fix}, func(text string) bool { return text == "" })
}
