package transfercmd

import (
	"github.com/spf13/pflag"

	"ringlet/internal/cli/flags"
	"ringlet/internal/transfer"
)

func (m *importing) addCutoverFlags(f *pflag.FlagSet) {
	f.BoolVar(&m.opts.Update, "update", false, "bring the links of an earlier import up to date, but for those that were edited here")
	f.BoolVar(&m.verify, "verify", false, "import nothing, and check that each old short URL leads where the source says")
	flags.TypedOnly(f, "update", "verify")
}

// checkCutover refuses the flags that --update and --verify cannot honour.
func (m *importing) checkCutover() error {
	switch {
	case m.verify && m.opts.Update:
		return flags.Usagef("--verify changes nothing; run --update first, and then --verify")
	case m.verify && m.out != "":
		return flags.Usagef("--verify writes no file; leave out --out")
	case m.opts.Update && m.existing != "":
		return flags.Usagef("--update is for another shortener's links, and --existing for a campaign's; keep one")
	}
	return nil
}

// checkCodes refuses --update and --verify for a file whose rows name no links.
func (m *importing) checkCodes(file *transfer.File) error {
	switch {
	case file.HasCodes():
	case m.verify:
		return flags.Usagef("--verify needs a file with codes or short URLs; name their column with --code-column")
	case m.opts.Update:
		return flags.Usagef("--update needs a file with codes or short URLs; for a recipient file, use --tag with --existing update")
	}
	return nil
}
