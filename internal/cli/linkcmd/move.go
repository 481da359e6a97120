package linkcmd

import (
	"context"

	"github.com/spf13/cobra"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

func newMove(env console.Env) *cobra.Command {
	var (
		request wire.TagMove
		tag     string
	)
	cmd := &cobra.Command{
		Use:        "move CODE | --tag TAG",
		Aliases:    []string{"mv"},
		SuggestFor: []string{"transfer"},
		Short:      "Move a link, or all links with a tag, to another workspace",
		Long: `Move a link to another workspace, with its code, clicks and history. It needs an operator's key.

With --tag in place of the code, every link with that tag moves; --workspace says where they are now.
The tag's click totals up to now stay behind. Try it with --dry-run first. After an interruption,
run the same command again.`,
		Example: `  ringlet link move sale --to marketing
  ringlet link move --tag spring --workspace sales --to marketing --dry-run`,
	}
	f := cmd.Flags()
	f.Var(remote.WorkspaceName(&request.Workspace), "to", "the `WORKSPACE` that gets the links")
	f.Var(flags.Parsed(&tag, "", parseTag), "tag", "move every link with this `TAG`, instead of one link")
	// RINGLET_TO is a time, and RINGLET_TAG is there to tag new links.
	flags.TypedOnly(f, "to", "tag")
	dryRunFlag(f, &request.DryRun)
	name := remote.LinkOrTag(cmd)

	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case name.Code == "" && tag == "":
			return flags.Usagef("missing %s, or --tag for all links with a tag", remote.CodeArgument)
		case request.Workspace == "":
			return flags.Usagef("missing --to, the workspace that gets the links")
		case tag == "" && request.DryRun:
			return flags.Usagef("%s works only with --tag, and not on one link", flags.FirstChanged(f, "dry-run"))
		}
		return nil
	}
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		if tag != "" {
			return moveTag(ctx, s, tag, request)
		}
		return moveLink(ctx, s, name, request.Move)
	})
}

func moveLink(ctx context.Context, s remote.Session, name *remote.LinkName, move wire.Move) error {
	target, err := name.Target(ctx, s)
	if err != nil {
		return err
	}
	// Unless a workspace is named, the server finds the link in any.
	l, err := s.API.MoveLink(ctx, target, move)
	if err != nil {
		return explainDeleted(s, target, err)
	}
	return printChanged(s, target, l)
}

func moveTag(ctx context.Context, s remote.Session, tag string, move wire.TagMove) error {
	report := newTagReport(tag, move.DryRun)
	report.MovedTo = move.Workspace
	job := tagPages{report: report, send: func(cursor string) (*wire.TagEdited, error) {
		move.Cursor = cursor
		return s.API.MoveTag(ctx, tag, move)
	}}
	err := job.run(ctx, s)
	if report.Changed > 0 {
		s.Tell("Each link keeps its own clicks. The tag's click totals up to now stay behind in the old workspace.")
	}
	return err
}
