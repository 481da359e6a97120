package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ringlet/internal/cli/flags"
)

func TestBadUsage(t *testing.T) {
	for line, want := range map[string]string{
		"lnik create x --json":     `unknown command "lnik"; did you mean "ringlet link"?`,
		"create x":                 `did you mean "ringlet link create"?`,
		"link search":              `did you mean "ringlet link list"?`,
		"link bogus --help":        `unknown command "bogus"`,
		"help link bogus":          `unknown command "bogus"`,
		"--json":                   "flags go after the command",
		"completion tcsh":          `unknown shell "tcsh"`,
		"completion":               "missing the shell",
		"version now":              `unexpected argument "now"`,
		"serve --bogus":            "unknown flag: --bogus",
		"serve --listen":           "needs an argument",
		"serve --cache-size 1,5GB": `bad value "1,5GB" for --cache-size`,
		"serve --cache-size 9EiB":  "--cache-size",
		"serve --default-ttl 30":   `"never" is allowed too`,
		"serve --gone-for never":   "--gone-for",
		"serve --drain-delay -1s":  "--drain-delay",
		"serve --code-style short": "use snowflake or compact",
		"serve --log-level loud":   "use debug, info, warn or error",
		"serve --admin-key=":       "--admin-key: it is empty",
		"serve --data-dir=":        "--data-dir is empty",

		"serve --admin-key k --admin-key-file f":                "give --admin-key or --admin-key-file, not both",
		"link create":                                           "missing the URL",
		"link create a b":                                       `unexpected argument "b"`,
		"link create caf\xe9":                                   "UTF-8",
		"link create a --title caf\xe9":                         "UTF-8",
		"link create a --redirect 303":                          "use 301, 302, 307 or 308",
		"link create a --expires-at 2030-01-01":                 "a time with its zone",
		"link create a --ttl 1d --expires-at never":             "not both",
		"link create a --reuse=maybe":                           "use true or false",
		"link create a --forward-query=maybe":                   "use true or false",
		"link create a --fallback-url caf\xe9":                  "UTF-8",
		"link get https://short.test/":                          "no code",
		"link get ..":                                           "no code",
		"link edit a":                                           "nothing to change",
		"link edit a --disable --enable":                        "not both",
		"link edit a --tag x":                                   "give a link or --tag, not both",
		"link edit --disable":                                   "missing the link's code or short URL, or --tag",
		"link edit a --disable --dry-run":                       "--dry-run works only with --tag",
		"link edit --tag x --replace-prefix a b":                "goes after --with",
		"link stats a --tag x":                                  "not both",
		"link edit --tag x":                                     "nothing to change",
		"link edit --tag= --disable":                            "name a tag",
		"link edit --tag x --title t":                           "--title works only on one link",
		"link edit --tag x --disable --domain d":                "--tag covers all domains",
		"link edit --tag x --replace-prefix a":                  "give both prefixes",
		"link edit --tag x --url u --replace-prefix a --with b": "not both",
		"link create a --starts-at tomorrow":                    "a time with its zone",
		"link stats --domain a":                                 "missing the link's code or short URL",
		"link list --clicked true":                              "--clicked needs --tag",
		"link list --tag a --clicked maybe":                     "use true or false",
		"erase":                                                 "give either --ref",
		"erase --tag a":                                         "give either --ref",
		"erase --ref a --tag b":                                 "give either --ref",
		"job get ..":                                            "no job's ID",
		"link stats a --from 1/2/2030":                          "use a date such as",
		"link stats a --unit week":                              "use hour or day",
		"link qr a --out a.jpg":                                 ".png or .svg",
		"link qr a --size 9000":                                 "from 64 to 2048",
		"key create":                                            "missing the key's name",
		"key create a --name b":                                 "not both",
		"key create a --scopes read,all":                        `unknown scope "all"`,
		"key create a --scopes=":                                "--scopes is empty",
		"key create a --quota -1":                               "--monthly-quota",
		"key revoke":                                            "missing the key's ID or name",
		"key usage --month 12":                                  "such as 2030-01",
		"key usage a b":                                         `unexpected argument "b"`,
		"webhook add":                                           "missing the receiver's URL",
		"webhook add https://a.test":                            "missing --events",
		"webhook add https://a.test --events link.made":         "list some of link.created",
		"webhook edit a":                                        "nothing to change",
		"webhook test ..":                                       "give an ID",
		"webhook resend a":                                      "or --failed",
		"webhook resend a b --failed":                           "not both",
		"domain add":                                            "missing the domain's name",
		"domain edit go.test":                                   "nothing to change",
		"block add ,":                                           "missing a host",
		"link list --workspace=":                                "name a workspace",
		"link edit a --add-tag x --tags y":                      "not both",
		"link edit --tag x --add-tag y":                         "--add-tag works only on one link",
		"link restore a --change=":                              "give an ID",
		"link move a":                                           "missing --to",
		"link move --to b":                                      "missing the link's code",
		"link move a --to b --dry-run":                          "--dry-run works only with --tag",
		"key edit a":                                            "nothing to change",
		"member add a@b.test":                                   "missing --role",
		"member add .. --role viewer":                           "not an email address",
		"member add a@b.test --role owner":                      "use viewer, editor or admin",
		"export --all-workspaces --workspace a":                 "not both",
		"audit --action link.delete":                            "link.deleted",
		"audit --actor=":                                        "name a person or a key",
		"audit --format csv --limit 5":                          "leave out --limit",
		"audit --out a.jsonl --partial":                         "leave out --partial",
		"link list --limit 1001":                                "from 1 to 1000",
		"link list --server ftp://short.test":                   "--server",
	} {
		t.Run(line, func(t *testing.T) {
			u := newUser(t)
			u.stub(refuseCalls(t))
			contains(t, u.fails(ExitUsage, strings.Fields(line)...), want, `--help" for usage`)
		})
	}
}

func TestSecretsStayOutOfMessages(t *testing.T) {
	u := newUser(t)
	lacks(t, u.with("RINGLET_ADMIN_KEY=hunter2").ok("serve", "--help"), "hunter2")
	lacks(t, u.with("RINGLET_ADMIN_KEY=hunter2\nx").fails(ExitUsage, "serve"), "hunter2")
	lacks(t, u.fails(ExitUsage, "link", "list", "--key", "hunter2\x01"), "hunter2")
	lacks(t, u.fails(ExitUsage, "link", "list", "--server", "https://me:hunter2@short.test"), "hunter2")
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	if cmd.Name() != "help" {
		visit(cmd)
	}
	for _, sub := range cmd.Commands() {
		eachCommand(sub, visit)
	}
}

func TestHelpHasExamplesAndVariables(t *testing.T) {
	u := newUser(t)
	eachCommand(NewRoot(u.env(nil, nil)), func(cmd *cobra.Command) {
		path := strings.Fields(cmd.CommandPath())[1:]
		help := u.ok(append([]string{"help"}, path...)...)
		if byFlag := u.ok(append(path, "--help")...); byFlag != help {
			t.Errorf("help and --help differ:\n%s\n%s", help, byFlag)
		}
		contains(t, help, "Examples:")
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if shown := strings.Contains(help, "["+flags.Variable(f.Name)+"]"); shown != flags.HasVariable(f) {
				t.Errorf("%s: the variable of --%s is shown: %t", cmd.CommandPath(), f.Name, shown)
			}
		})
	})
}

func TestCompletion(t *testing.T) {
	u := newUser(t)
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		contains(t, u.ok("completion", shell), "__complete")
	}
	contains(t, u.ok("__complete", "li"), "link")
	contains(t, u.ok("__complete", "link", ""), "create", "delete")
	contains(t, u.ok("__complete", "link", "create", "--al"), "--alias")
	contains(t, u.ok("__complete", "serve", "--code-style", ""), "snowflake\ncompact")
	contains(t, u.ok("__complete", "key", "create", "--scopes", ""), "read\nwrite\nadmin")
	contains(t, u.ok("__complete", "link", "qr", "a", "--out", ""), "png\nsvg")
}

func TestVersion(t *testing.T) {
	u := newUser(t)
	b := decode[build](t, u.ok("version", "--json"))
	if b.Version == "" || b.Go == "" || b.Platform == "" {
		t.Errorf("incomplete: %+v", b)
	}
	contains(t, u.ok("version"), "ringlet "+b.Version)
	contains(t, u.ok("--version"), "ringlet "+b.Version)
}
