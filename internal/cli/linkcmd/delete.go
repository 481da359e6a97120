package linkcmd

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

func newDelete(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete CODE | --tag TAG",
		Aliases: []string{"remove", "rm"},
		Short:   "Delete a link, or all links with a tag",
		Long: `Delete a link, given its code or its short URL. Visitors then get 410 Gone.

Until it is purged, "ringlet link restore CODE" brings it back with its settings and clicks.
To switch a link off for a while, use "ringlet link edit CODE --disable".

With --tag in place of the code, the command asks, and then a job on the server deletes every link
with that tag. "ringlet job undo" brings them back.`,
		Example: `  ringlet link delete sale
  ringlet link delete https://short.example/sale
  ringlet link delete --tag spring`,
	}
	var many tagDelete
	many.addFlags(cmd.Flags())
	name := remote.LinkOrTag(cmd)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if name.Code == "" && many.tag == "" {
			return flags.Usagef("missing %s, or --tag for all links with a tag", remote.CodeArgument)
		}
		return nil
	}
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		if many.tag != "" {
			return many.run(ctx, s)
		}
		target, err := name.Target(ctx, s)
		if err != nil {
			return err
		}
		// A delete's answer has no link. A script is spared the call, which would count against its key's rate limit.
		var deleted *wire.Link
		if s.IsTerminal(s.Stderr) {
			deleted, _ = s.API.GetLink(ctx, target) // only for a note, and the key may not read links
		}
		if err := s.API.DeleteLink(ctx, target); err != nil {
			return err
		}
		s.Tell("Deleted %s. To undo that, run: %s", remote.Label(target), commandLine(s, "restore", target))
		tellIfPermanent(s, valueOf(deleted).Redirect)
		return nil
	})
}

// tellIfPermanent warns that some visitors will not see a change, if the link's redirect is one that browsers keep.
func tellIfPermanent(s remote.Session, redirect int) {
	if redirect == http.StatusMovedPermanently || redirect == http.StatusPermanentRedirect {
		s.Tell("This is a %d link, so browsers that have followed it may keep the old redirect for up to a day.", redirect)
	}
}

// explainDeleted adds the way back to the error for a deleted link.
func explainDeleted(s remote.Session, target client.Target, err error) error {
	if remote.Status(err) != http.StatusGone {
		return err
	}
	return fmt.Errorf("the link %q was deleted; to bring it back, run: %s", remote.Label(target), commandLine(s, "restore", target))
}

// commandLine writes a link command that can be pasted, for a link in the session's workspace.
func commandLine(s remote.Session, verb string, target client.Target, options ...string) string {
	name := remote.Label(target)
	if strings.HasPrefix(name, "-") {
		name = "/" + name // so that it is not read as a flag
	}
	words := append([]string{"ringlet", "link", verb, console.ShellWord(name)}, options...)
	if s.Workspace != "" {
		words = append(words, "--workspace", console.ShellWord(s.Workspace))
	}
	return strings.Join(words, " ")
}
