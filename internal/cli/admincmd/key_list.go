package admincmd

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/remote"
)

func newKeyList(env console.Env) *cobra.Command {
	cmd := listCommand("key", "List API keys, without their secrets")
	cmd.Long = "List API keys, without their secrets. An operator sees those of every workspace, unless --workspace names one."
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		list, err := s.API.ListKeys(ctx)
		if err != nil {
			return err
		}
		// The API gives an operator every workspace's keys, whichever it acts in.
		keys := slices.DeleteFunc(list.Keys, func(k *wire.Key) bool { return isElsewhere(s, k) })
		switch {
		case s.JSON && s.Workspace == "":
			return s.PrintResponse()
		case s.JSON:
			return console.PrintJSON(s.Stdout, wire.Keys{Keys: keys})
		}
		return printKeys(s, keys)
	})
}

// isElsewhere reports whether a workspace is named, and the key is not in it.
func isElsewhere(s remote.Session, k *wire.Key) bool {
	return s.Workspace != "" && k.Workspace != s.Workspace
}

func printKeys(s remote.Session, keys []*wire.Key) error {
	if len(keys) == 0 && s.Workspace != "" {
		s.Tell(`The workspace %s has no keys. Make one with "ringlet key create NAME --workspace %[1]s".`, s.Workspace)
		return nil
	}
	if len(keys) == 0 {
		s.Tell(`No keys yet, but for the server's admin key. Make one with "ringlet key create NAME".`)
		return nil
	}
	t := s.NewTable("PER MONTH", "PER MINUTE", "AUTHOR", "CREATED", "EXPIRES", "LAST USED", "SCOPES")
	t.Row("ID", "NAME", "WORKSPACE", "SCOPES", "PER MINUTE", "PER MONTH", "STATE", "EXPIRES", "LAST USED", "CREATED", "AUTHOR")
	for _, k := range keys {
		workspace := k.Workspace
		if isForEdge(k) {
			workspace = "(all)"
		}
		t.Row(k.ID, console.Clip(k.Name, console.TitleWidth), workspace, describeScopes(k), limit(k.RatePerMinute), limit(k.MonthlyQuota),
			k.State, formatTime(k.ExpiresAt, time.DateOnly), formatTime(k.LastUsedAt, time.DateOnly),
			console.FormatTime(k.CreatedAt, time.DateOnly), console.FormatActor(k.CreatedBy))
	}
	return t.Flush()
}

func describeScopes(k *wire.Key) string {
	text := strings.Join(k.Scopes, ",")
	if k.Operator {
		text += " (operator)"
	}
	return text
}

// formatTime writes a time that a key may lack, and nothing if it does.
func formatTime(t *time.Time, layout string) string {
	if t == nil {
		return ""
	}
	return console.FormatTime(*t, layout)
}

// limit writes a key's limit, and nothing if it has none.
func limit(n int64) string {
	if n == 0 {
		return ""
	}
	return console.Commas(n)
}
