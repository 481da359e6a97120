package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ringlet/internal/client"
)

// targetArgument makes cmd take a code or a short URL. The result is filled in before cmd runs.
func targetArgument(cmd *cobra.Command) *client.Target {
	target := new(client.Target)
	cmd.Flags().Var(textValue(&target.Domain), "domain", "the link's `DOMAIN`, if not the default one")
	cmd.Args = cobra.MatchAll(takes("the link's code or short URL"), func(_ *cobra.Command, args []string) (err error) {
		target.Code, err = parseCode(args[0])
		return err
	})
	return target
}

// parseCode reads a code, or finds it in a short URL. The URL may lack its
// scheme, as it often does in a text message.
func parseCode(arg string) (string, error) {
	code := strings.TrimSpace(arg)
	first, _, slash := strings.Cut(code, "/")
	if slash && (strings.ContainsAny(first, ".:") || first == "localhost") {
		if !strings.HasSuffix(first, ":") {
			code = "//" + code
		}
		u, err := url.Parse(code)
		if err != nil {
			return "", usagef("%q is neither a code nor a short URL", arg)
		}
		code = u.Path
	}
	// Dot segments would name another route of the API.
	if code = strings.Trim(code, "/"); strings.Trim(code, ".") == "" {
		return "", usagef("there is no code in %q", arg)
	}
	return code, nil
}

// expiryFlags adds --ttl and --expires-at, which fill in the request fields of the same names.
func expiryFlags(cmd *cobra.Command, ttl *string, at *client.Expiry) {
	f := cmd.Flags()
	f.Var(parsed(ttl, "", func(s string) (string, error) {
		s = strings.TrimSpace(s)
		if strings.EqualFold(s, never) {
			*at = client.Never
			return "", nil
		}
		*at = ""
		if _, err := parseDuration(s); err != nil {
			return "", fmt.Errorf("%w (%q is allowed too)", err, never)
		}
		return s, nil
	}), "ttl", "expire after this `DURATION`, such as 90s, 12h or 30d, or never")
	f.Var(parsed(at, "", parseExpiry), "expires-at", "expire at this `TIME`, such as 2030-01-31T18:00:00Z, or never")
	exclusive(f, "ttl", "expires-at")
}

func parseExpiry(s string) (client.Expiry, error) {
	s = strings.TrimSpace(s)
	if strings.EqualFold(s, never) {
		return client.Never, nil
	}
	if _, err := time.Parse(time.RFC3339, s); err != nil {
		return "", errors.New("use a time with its zone, such as 2030-01-31T18:00:00Z or 2030-01-31T18:00:00+02:00, or never")
	}
	return client.Expiry(s), nil
}

// cdnFlag is not called --cdn-ttl, whose variable sets the server's default.
func cdnFlag(cmd *cobra.Command, ttl *string) {
	cmd.Flags().Var(textValue(ttl), "cdn", "let a CDN keep the link for this `DURATION`, or off, or default")
}

func redirectFlag(cmd *cobra.Command, status *int) {
	choiceFlag(cmd, status, "redirect", "HTTP `STATUS` of the redirect",
		http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect)
}
