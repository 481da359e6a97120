package linkcmd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

func newCreate(env console.Env) *cobra.Command {
	var (
		request         wire.NewLink
		reuse, reviving bool
		idempotencyKey  string
		password        passwordFlags
	)
	cmd := &cobra.Command{
		Use:        "create URL",
		Aliases:    []string{"add", "new"},
		SuggestFor: []string{"shorten"},
		Short:      "Shorten a URL",
		Long: `Shorten a URL and print the short URL. Quote a URL that has & or ? in it.

A URL that this key has shortened before gets the same link again, unless you give any of the flags
that describe a link, such as --title or --ttl.

` + rulesHelp + `

If the alias belongs to an expired link of your workspace, choose --revive or --replace.
If it belongs to a deleted one, a new link ends the chance to restore that, so at a terminal it takes --replace.`,
		Example: `  ringlet link create 'https://example.com/search?q=rings&page=2'
  ringlet link create https://example.com/spring-sale --alias sale --tag spring --ttl 30d
  ringlet link create https://example.com/order/812 --style compact --ref sms-812 --json
  ringlet link create https://example.com/app --rule 'os=ios https://apps.example/ios' --rule 'country=DE,AT https://example.com/de'
  ringlet link create https://example.com/a --side 70=https://example.com/a --side 30=https://example.com/b
  ringlet link create https://example.com/report --ask-password --max-clicks 1`,
		Args: flags.Takes("the URL to shorten"),
	}
	f := cmd.Flags()
	f.Var(flags.Text(&request.Alias), "alias", "use this `CODE` instead of a generated one")
	f.BoolVar(&reviving, "revive", false, "if the alias has expired, bring its link back with these settings, and keep its clicks")
	f.BoolVar(&request.Replace, "replace", false,
		"if the alias has expired or was deleted, make a new link in its place, and give up its clicks")
	flags.Exclusive(f, "revive", "replace")
	flags.TypedOnly(f, "revive", "replace")
	flags.Choice(cmd, &request.Style, "style", "`STYLE` of the generated code, 9 or 7 characters long", flags.CodeStyles()...)
	flags.Together(f, "alias", "style")
	f.Var(flags.Text(&request.Domain), "domain", "the link's `DOMAIN`, if not the default one")
	f.Var(flags.Text(&request.Title), "title", "`TEXT` to know the link by")
	f.Var(flags.List(&request.Tags), "tag", "add a `TAG`; repeat the flag or use commas for more")
	f.Var(flags.Text(&request.Ref), "ref", "your own `ID` for the link, such as a message ID")
	flags.Expiry(cmd, &request.TTL, &request.ExpiresAt)
	redirect := redirectFlag(cmd)
	addSettings(f, allSettings(wordings), &request.Settings)
	password.add(cmd)
	password.guardArguments(cmd)
	f.BoolVar(&reuse, "reuse", true, "return the URL's existing link; --reuse=false always makes a new one")
	f.Var(flags.Parsed(&idempotencyKey, "", flags.CleanSecret), "idempotency-key",
		"a retry with the same `TEXT` within 24 hours gets the same link")

	cmd.PreRunE = func(_ *cobra.Command, args []string) (err error) {
		if flag := flags.FirstChanged(f, "revive", "replace"); flag != "" && request.Alias == "" {
			return flags.Usagef("%s needs --alias, which names the old link", flag)
		}
		request.LongURL, err = flags.ParseText(args[0])
		if err != nil {
			return flags.Usagef("bad URL %q: %w", args[0], err)
		}
		if f.Changed("reuse") {
			request.Reuse = &reuse
		}
		request.Redirect = unlessZero(*redirect)
		return password.read(cmd, env, &request.Password)
	}
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) (err error) {
		target := client.Target{Domain: request.Domain, Code: request.Alias}
		if s.IsTerminal(s.Stderr) && request.Alias != "" && !request.Replace {
			if err := refuseDeleted(ctx, s, target); err != nil {
				return err
			}
		}
		// The ETag is read before the create finds the link expired, so it is that of the expired link or an older one.
		var etag string
		if reviving {
			etag, err = etagOf(ctx, s.API, target)
			if err != nil {
				return err
			}
		}
		l, err := s.API.CreateLink(ctx, request, client.IdempotencyKey(idempotencyKey))
		problem, refused := errors.AsType[*wire.Problem](err)
		expired := refused && problem.Reason == wire.ReasonAliasExpired
		switch {
		case expired && reviving:
			l, err = revive(ctx, s.API, request, etag)
		case expired:
			return fmt.Errorf("the alias %q belongs to an expired link of this workspace; add --revive to bring that link back "+
				"with its clicks, or --replace to give it up for a new one", request.Alias)
		}
		if err != nil {
			return err
		}
		reused := !expired && s.LastResponse().Status == http.StatusOK
		if l.ExpiresAt != nil && request.TTL == nil && !request.ExpiresAt.Given {
			tellExpiry(s, *l.ExpiresAt, reused)
		}
		switch {
		case s.JSON:
			return s.PrintResponse()
		case expired:
			s.Tell("Revived the expired link, with its clicks.")
		case reused:
			s.Tell("This URL already has a link; --reuse=false makes another.")
		}
		_, err = fmt.Fprintln(s.Stdout, console.Printable(l.ShortURL))
		return err
	})
}

// refuseDeleted fails if an alias is that of the workspace's deleted link, whose place the API would give to a new one.
// A key that may not read links cannot tell. Any other refusal is left for the create to report.
func refuseDeleted(ctx context.Context, s remote.Session, target client.Target) error {
	_, err := s.API.GetLink(ctx, target)
	switch {
	case remote.Status(err) == http.StatusGone:
		return fmt.Errorf("the alias %q belongs to a deleted link of this workspace; add --replace to give up that link "+
			"with its history and clicks, or bring it back with: %s", target.Code, commandLine(s, "restore", target))
	case client.Transient(err):
		return err
	}
	return nil
}

// tellExpiry names an expiry that was not asked for. That of a reused link may be from an edit, and not the server's default.
func tellExpiry(s remote.Session, at time.Time, reused bool) {
	when := console.FormatTime(at, time.RFC3339)
	if reused {
		s.Tell("The link expires at %s.", when)
		return
	}
	s.Tell("The link expires at %s, by the server's --default-ttl; --ttl never makes one that lasts.", when)
}

// etagOf returns a link's ETag. It is empty if there is no such link, or if the key may not read it.
func etagOf(ctx context.Context, api *client.Client, target client.Target) (string, error) {
	l, err := api.GetLink(ctx, target)
	switch remote.Status(err) {
	case http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		return "", nil
	}
	return valueOf(l).ETag, err
}

// revive edits the expired link that holds a request's alias. What the request
// leaves out stays as it is, but the link is enabled, and by default never expires.
func revive(ctx context.Context, api *client.Client, l wire.NewLink, etag string) (*wire.Link, error) {
	if l.Ref != "" {
		return nil, errors.New("a revived link keeps its ref; leave out --ref, or use --replace")
	}
	edit := wire.LinkEdit{
		LongURL: &l.LongURL, Title: unlessZero(l.Title), ExpiresAt: l.ExpiresAt, TTL: l.TTL,
		Redirect: l.Redirect, Disabled: new(false), Settings: l.Settings,
	}
	if l.Tags != nil {
		edit.Tags = &l.Tags
	}
	if l.TTL == nil && !l.ExpiresAt.Given {
		edit.ExpiresAt = wire.Null[wire.Time]()
	}
	revived, err := api.EditLink(ctx, client.Target{Domain: l.Domain, Code: l.Alias}, edit, client.IfMatch(etag))
	if remote.Status(err) == http.StatusPreconditionFailed {
		return nil, fmt.Errorf(`someone has just changed the link %q, so it was left alone; see it with "ringlet link history"`, l.Alias)
	}
	return revived, err
}
