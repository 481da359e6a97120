package tagcmd

import (
	"bufio"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/exportfile"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

func newClicks(env console.Env) *cobra.Command {
	var (
		out     string
		clicked *bool
	)
	cmd := &cobra.Command{
		Use:   "clicks TAG",
		Short: "Download who clicked and who did not, as CSV",
		Long:  "Download every link of a tag as CSV, with its ref, its clicks, and its first and last click.",
		Example: `  ringlet tag clicks spring --out clicks.csv
  ringlet tag clicks spring --clicked false --out remind.csv`,
		Args: flags.Takes("the tag"),
	}
	f := cmd.Flags()
	f.Var(flags.OptionalSwitch(&clicked), "clicked", "only links that a person has opened, or has not: `true|false`")
	f.StringVarP(&out, "out", "o", "", "write to this `FILE` once all has arrived")
	// RINGLET_OUT may name an export of links, which this would replace.
	flags.TypedOnly(f, "out")
	consent := remote.ConsentFlag(f, "replace an --out file that has a campaign's links without asking")

	cmd.PreRunE = func(_ *cobra.Command, args []string) error {
		if strings.TrimSpace(args[0]) == "" {
			return flags.Usagef("missing the tag")
		}
		if strings.EqualFold(filepath.Ext(out), ".xlsx") {
			return flags.Usagef("the list is no workbook; give a name that ends in .csv, which a spreadsheet opens")
		}
		return exportfile.RefuseJSON(f)
	}
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		s.TellVariables("Filtered by", "clicked")
		if hasOtherLinks(out) && !consent.Given {
			s.Tell("%s has short links, and is no list of clicks.", out)
			if err := consent.Ask(ctx, s, "Replace it?"); err != nil {
				return err
			}
		}
		return exportfile.Download(s, out, func(api *client.Client) (*client.Download, error) {
			return api.TagClicks(ctx, strings.TrimSpace(s.Args[0]), clicked)
		})
	})
}

// hasOtherLinks holds for a file such as import writes, which may be the only record of who was sent which link.
func hasOtherLinks(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	header, _ := bufio.NewReader(file).ReadString('\n') // a file may have only one line
	return strings.Contains(strings.ToLower(header), "shorturl") && !strings.Contains(header, "firstClickAt")
}
