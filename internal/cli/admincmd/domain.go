package admincmd

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

// Domain returns the command "ringlet domain".
func Domain(env console.Env) *cobra.Command {
	return flags.Group(&cobra.Command{
		Use:     "domain",
		Aliases: []string{"domains"},
		Short:   "Add short domains, each with codes of its own",
		Example: `  ringlet domain add go.example.com --root-url https://example.com/
  ringlet link create https://example.com/spring-sale --domain go.example.com --alias sale
  ringlet domain list`,
	},
		newDomainAdd(env),
		newList(env, "domain", "List the short domains", (*client.Client).ListDomains, printDomains),
		newDomainCheck(env),
		newDomainEdit(env),
		newDomainRetry(env),
		newDomainRemove(env),
	)
}

// domainArgument makes cmd take a domain's name, or its URL. The result is filled in before cmd runs.
func domainArgument(cmd *cobra.Command) *string {
	name := new(string)
	nameFlag(cmd.Flags(), name)
	cmd.Args = cobra.MatchAll(flags.ArgumentOrFlag("name", "the domain's name"), func(*cobra.Command, []string) error {
		if *name == "" {
			return flags.Usagef("missing the domain's name, such as go.example.com")
		}
		return nil
	})
	return name
}

func nameFlag(f *pflag.FlagSet, name *string) {
	f.Var(flags.Parsed(name, "", parseDomain), "name", "the domain's `NAME`, in place of the argument")
	// RINGLET_NAME is a key's.
	flags.TypedOnly(f, "name")
}

// parseDomain drops the scheme and last slash of a pasted URL, and leaves the rest for the server to judge.
func parseDomain(s string) (string, error) {
	s = strings.TrimSpace(s)
	if _, rest, ok := strings.Cut(s, "://"); ok {
		s = rest
	}
	return flags.ParseText(strings.TrimSuffix(s, "/"))
}

func settingFlags(cmd *cobra.Command, settings *wire.DomainEdit) {
	f := cmd.Flags()
	f.Var(flags.OptionalText(&settings.RootURL), "root-url", "send visitors of the bare domain to this `URL`, or with /-/ to the web app")
	f.Var(flags.OptionalText(&settings.NotFoundURL), "not-found-url", "send visitors of an unknown code to this `URL`")
	f.Var(flags.OptionalText(&settings.NotFoundMessage), "not-found-message", "show this `TEXT` on the page for an unknown code")
	var names []string
	list := flags.List(&names)
	f.Func("workspaces", "let only this `LIST` of workspaces make links on it, such as a,b; \"\" lets all", func(text string) error {
		settings.Workspaces = &names
		return list.Set(text)
	})
	f.Var(flags.Parsed(&settings.AppleAppSiteAssociation, "", readAppFile), "apple-app-site-association",
		"serve this JSON `FILE`, so that iOS opens the domain's links in your app")
	f.Var(flags.Parsed(&settings.AssetLinks, "", readAppFile), "asset-links",
		"serve this `FILE` as assetlinks.json, so that Android does the same")
	flags.TypedOnly(f, "apple-app-site-association", "asset-links")
}

// readAppFile leaves the file's shape for the server to judge. No path clears the setting.
func readAppFile(path string) (wire.Optional[wire.JSON], error) {
	if path == "" {
		return wire.Null[wire.JSON](), nil
	}
	value, err := flags.ReadJSONFile(path)
	return wire.Some(wire.JSON(value)), err
}

func newDomainAdd(env console.Env) *cobra.Command {
	var settings wire.DomainEdit
	cmd := &cobra.Command{
		Use:     "add NAME",
		Aliases: []string{"create", "new"},
		Short:   "Add a short domain",
		Long: `Add a short domain. Point its DNS at this server first. A server with --acme then gets
its certificate; with any other, provide one yourself.

A domain that was removed comes back with its links and settings.`,
		Example: `  ringlet domain add go.example.com
  ringlet domain add go.example.com --root-url https://example.com/ --not-found-message 'Ask help@example.com.'`,
	}
	name := domainArgument(cmd)
	settingFlags(cmd, &settings)
	return remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error {
		s.TellVariables("Using", "workspaces")
		domain, err := s.API.AddDomain(ctx, wire.NewDomain{Name: *name, DomainEdit: settings})
		if err != nil {
			return err
		}
		if !s.JSON {
			s.Tell(`Added %[1]s. Point its DNS at this server, and test it with "ringlet domain check %[1]s".`, domain.Name)
			s.Tell(`Make links with "ringlet link create URL --domain %s".`, domain.Name)
		}
		return printDomain(s, domain)
	})
}

func newDomainEdit(env console.Env) *cobra.Command {
	var settings wire.DomainEdit
	cmd := &cobra.Command{
		Use:        "edit NAME",
		Aliases:    []string{"update"},
		SuggestFor: []string{"set"},
		Short:      "Change who may use a domain, its app links, and where its root and unknown codes lead",
		Long: `Change which workspaces may make links on a domain, the default one too, what it answers at
its root and for unknown codes, and the files that open its links in an app. "" removes a setting.
Links that are there already keep working.`,
		Example: `  ringlet domain edit go.example.com --not-found-url https://example.com/search
  ringlet domain edit go.example.com --workspaces marketing,sales
  ringlet domain edit go.example.com --apple-app-site-association aasa.json --asset-links assetlinks.json
  ringlet domain edit go.example.com --root-url ''`,
		PreRunE: func(*cobra.Command, []string) error {
			if settings == (wire.DomainEdit{}) {
				return flags.Usagef("nothing to change; give --root-url, --not-found-url, --not-found-message, --workspaces, " +
					"--apple-app-site-association or --asset-links")
			}
			return nil
		},
	}
	name := domainArgument(cmd)
	settingFlags(cmd, &settings)
	flags.Together(cmd.Flags(), "root-url", "not-found-url", "not-found-message", "workspaces")
	return remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error {
		domain, err := s.API.EditDomain(ctx, *name, settings)
		if err != nil {
			return err
		}
		return printDomain(s, domain)
	})
}

func printDomain(s remote.Session, d *wire.Domain) error {
	return s.PrintDetails([][2]string{
		{"Domain", d.Name},
		{"URL", d.URL},
		{"Certificate", describeCertificate(d.Certificate)},
		{"Workspaces", describeWorkspaces(d)},
		{"Root URL", describeRoot(d)},
		{"Not-found URL", markBlocked(d, "notFoundUrl", d.NotFoundURL)},
		{"Not-found message", d.NotFoundMessage},
		{"iOS app links", appFileURL(d, d.AppleAppSiteAssociation, "apple-app-site-association")},
		{"Android app links", appFileURL(d, d.AssetLinks, "assetlinks.json")},
	})
}

// appFileURL says where a file is served, if it is set.
func appFileURL(d *wire.Domain, file wire.JSON, name string) string {
	if file == "" {
		return ""
	}
	return d.URL + "/.well-known/" + name
}

func printDomains(s remote.Session, list *wire.Domains) error {
	t := s.NewTable("UNKNOWN CODES", "ROOT URL")
	ordersCertificates := slices.ContainsFunc(list.Domains, func(d *wire.Domain) bool { return d.Certificate != nil })
	row := func(certificate string, cells ...string) {
		if ordersCertificates {
			cells = slices.Insert(cells, 2, certificate)
		}
		t.Row(cells...)
	}
	row("CERTIFICATE", "NAME", "KIND", "WORKSPACES", "ROOT URL", "UNKNOWN CODES")
	for _, d := range list.Domains {
		kind := "added"
		if d.Default {
			kind = "default"
		}
		unknown := markBlocked(d, "notFoundUrl", d.NotFoundURL)
		if unknown == "" && d.NotFoundMessage != "" {
			unknown = `"` + console.Clip(d.NotFoundMessage, console.TitleWidth) + `"`
		}
		row(describeCertificate(d.Certificate), d.Name, kind, describeWorkspaces(d), describeRoot(d), unknown)
	}
	if err := t.Flush(); err != nil {
		return err
	}
	tellCertificateProblems(s, list.Domains)
	return nil
}

// describeWorkspaces says who may make links on a domain.
func describeWorkspaces(d *wire.Domain) string {
	if len(d.Workspaces) == 0 {
		return "(all)"
	}
	return strings.Join(d.Workspaces, ",")
}

// describeRoot says what visitors of a domain's / get.
func describeRoot(d *wire.Domain) string {
	switch {
	case d.RootURL != "":
		return markBlocked(d, "rootUrl", d.RootURL)
	case d.Default:
		return "(the web app)"
	}
	return "(as unknown codes)"
}

// markBlocked says so after the URL of a setting that visitors are not sent to.
func markBlocked(d *wire.Domain, setting, url string) string {
	if slices.Contains(d.Blocked, setting) {
		return url + " (blocked, so not used)"
	}
	return url
}

func newDomainRemove(env console.Env) *cobra.Command {
	var toDefault bool
	cmd := &cobra.Command{
		Use:     "remove NAME",
		Aliases: []string{"delete", "rm"},
		Short:   "Remove a short domain",
		Long: `Remove a short domain. Its visitors get 410 Gone. Its links and settings are kept, and come back if it is added again.

For a name that was added by mistake, and had served the default domain's links, give --to-default.`,
		Example: "  ringlet domain remove go.example.com",
	}
	name := domainArgument(cmd)
	cmd.Flags().BoolVar(&toDefault, "to-default", false, "serve the default domain's links under this name, instead of 410")
	flags.TypedOnly(cmd.Flags(), "to-default")
	return remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error {
		if err := s.API.RemoveDomain(ctx, *name, toDefault); err != nil {
			return err
		}
		visitorsGet := "410 Gone"
		if toDefault {
			visitorsGet = "the default domain's links"
		}
		s.Tell("Removed %s, whose visitors now get %s. Its links are kept, and come back if you add it again.", *name, visitorsGet)
		return nil
	})
}
