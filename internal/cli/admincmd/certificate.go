package admincmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/remote"
	"ringlet/internal/concurrency/wait"
)

// orderPatience outlasts an order.
const orderPatience = 4 * time.Minute

func newDomainRetry(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "retry NAME",
		Short: "Try again now to get a domain's certificate",
		Long: `On a server with --acme, try a domain's failed order of a certificate again now, as after fixing its DNS.
It waits for the outcome, and fails if the order does. A certificate that is issued is left as it is.

Let's Encrypt allows a name five failed checks an hour, and a try may use two.`,
		Example: "  ringlet domain retry go.example.com",
	}
	name := domainArgument(cmd)
	return remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error {
		domain, err := s.API.RetryCertificate(ctx, *name)
		if err != nil {
			return err
		}
		if isPending(domain) && !s.JSON {
			s.Tell("Waiting for the authority. The order goes on if you stop this command.")
		}
		if domain, err = awaitOrder(ctx, s, domain); err != nil {
			return err
		}
		if s.JSON {
			err = console.PrintJSON(s.Stdout, domain)
		} else {
			err = console.PrintFields(s.Stdout, [][2]string{{"Domain", domain.Name}, {"Certificate", describeCertificate(domain.Certificate)}})
		}
		if c := domain.Certificate; c != nil && c.Reason != "" {
			return errors.New(c.Reason)
		}
		return err
	})
}

func isPending(d *wire.Domain) bool {
	return d.Certificate != nil && d.Certificate.State == wire.CertificatePending
}

// awaitOrder returns the domain once its order has an outcome.
func awaitOrder(ctx context.Context, s remote.Session, domain *wire.Domain) (*wire.Domain, error) {
	name := domain.Name
	for began := time.Now(); isPending(domain); {
		if time.Since(began) > orderPatience {
			return nil, fmt.Errorf("the certificate of %s is still pending; see the server's log", name)
		}
		if !wait.For(ctx, time.Second) {
			return nil, ctx.Err()
		}
		list, err := s.API.ListDomains(ctx)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(list.Domains, func(d *wire.Domain) bool { return d.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("%s has been removed", name)
		}
		domain = list.Domains[i]
	}
	return domain, nil
}

// describeCertificate is empty on a server that orders none.
func describeCertificate(c *wire.Certificate) string {
	if c == nil {
		return ""
	}
	text := string(c.State)
	if !c.ExpiresAt.IsZero() {
		text += ", expires " + console.FormatTime(c.ExpiresAt, time.DateOnly)
	}
	if c.State == wire.CertificateFailed {
		text += ", next try " + console.FormatTime(c.NextTryAt, "2006-01-02 15:04 UTC")
	}
	return text
}

// tellCertificateProblems gives the reasons, which are too long for a table.
func tellCertificateProblems(s remote.Session, domains []*wire.Domain) {
	for _, d := range domains {
		c := d.Certificate
		if c == nil || c.Reason == "" {
			continue
		}
		s.Tell("%s: %s", d.Name, c.Reason)
		if c.State == wire.CertificateFailed {
			s.Tell(`To try again now, run "ringlet domain retry %s".`, console.ShellWord(d.Name))
		}
	}
}
