package cli

import (
	"context"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"ringlet/internal/client"
)

func newLinkCreate(env Env) *cobra.Command {
	var (
		request client.NewLink
		reuse   bool
	)
	cmd := &cobra.Command{
		Use:        "create URL",
		Aliases:    []string{"add", "new"},
		SuggestFor: []string{"shorten"},
		Short:      "Shorten a URL",
		Long: `Shorten a URL and print the short URL. Quote a URL that has & or ? in it.

A URL that was shortened before gets the same link again, unless you give any of the flags
that describe a link, such as --title or --ttl.`,
		Example: `  ringlet link create 'https://example.com/search?q=rings&page=2'
  ringlet link create https://example.com/spring-sale --alias sale --tag spring --ttl 30d
  ringlet link create https://example.com/order/812 --style compact --ref sms-812 --json`,
		Args: takes("the URL to shorten"),
		PreRunE: func(cmd *cobra.Command, args []string) (err error) {
			if cmd.Flags().Changed("reuse") {
				request.Reuse = &reuse
			}
			if request.LongURL, err = parseText(args[0]); err != nil {
				return usagef("bad URL %q: %w", args[0], err)
			}
			return nil
		},
	}
	f := cmd.Flags()
	f.Var(textValue(&request.Alias), "alias", "use this `CODE` instead of a generated one")
	choiceFlag(cmd, &request.Style, "style", "`STYLE` of the generated code, 9 or 7 characters long", codeStyles()...)
	together(f, "alias", "style")
	f.Var(textValue(&request.Domain), "domain", "the link's `DOMAIN`, if not the default one")
	f.Var(textValue(&request.Title), "title", "`TEXT` to know the link by")
	f.Var(listValue(&request.Tags), "tag", "add a `TAG`; repeat the flag or use commas for more")
	f.Var(textValue(&request.Ref), "ref", "your own `ID` for the link, such as a message ID")
	startFlag(cmd, &request.StartsAt)
	expiryFlags(cmd, &request.TTL, &request.ExpiresAt)
	f.Var(textValue(&request.FallbackURL), "fallback-url", "once the link has expired, send visitors to this `URL`")
	f.BoolVar(&request.ForwardQuery, "forward-query", false, "pass the short URL's query on to the destination")
	redirectFlag(cmd, &request.Redirect)
	cdnFlag(cmd, &request.CDNTTL)
	f.BoolVar(&reuse, "reuse", true, "return the URL's existing link; --reuse=false always makes a new one")
	f.Var(parsed(&request.IdempotencyKey, "", cleanSecret), "idempotency-key", "a retry with the same `TEXT` within 24 hours gets the same link")

	return clientCommand(env, cmd, func(ctx context.Context, s session) error {
		reply, err := s.api.CreateLink(ctx, request)
		if err != nil {
			return err
		}
		if s.asJSON {
			return printJSON(s.Stdout, reply.JSON)
		}
		if reply.Status == http.StatusOK {
			fmt.Fprintln(s.Stderr, "This URL already has a link; --reuse=false makes another.")
		}
		_, err = fmt.Fprintln(s.Stdout, printable(reply.Value.ShortURL))
		return err
	})
}
