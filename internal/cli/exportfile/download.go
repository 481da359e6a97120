package exportfile

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"ringlet/client"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
	"ringlet/internal/transfer/scratch"
)

// RefuseJSON is for a command that writes a file as the server has made it.
func RefuseJSON(f *pflag.FlagSet) error {
	if flags.Typed(f.Lookup("json")) {
		return flags.Usagef("this command writes a file, not JSON; leave out --json")
	}
	return nil
}

// Download writes the file that begin asks for to path, or to standard output if that is empty or -.
// If it breaks off, a file stays as it was, and what has been printed ends in a broken row.
func Download(s remote.Session, path string, begin func(*client.Client) (*client.Download, error)) error {
	var file *scratch.Replacement
	if path != "" && path != "-" {
		var err error
		if file, err = scratch.Replace(path); err != nil {
			return err
		}
		defer file.Close()
	}
	progress := console.NewProgress(s.Env)
	defer progress.Clear()
	download, err := begin(s.API.With(client.WithRetries(progress.WaitNotice())))
	if err != nil {
		return err
	}
	defer download.Close()
	if file == nil {
		return printFile(s, download)
	}
	size, err := io.Copy(file, io.TeeReader(download, &meter{progress: progress}))
	if err != nil {
		return fmt.Errorf("the download is incomplete, so %s was not written: %w", path, err)
	}
	if err := file.Commit(); err != nil {
		return err
	}
	progress.Clear()
	s.Tell("Wrote %s (%s).", path, console.FormatSize(size))
	return nil
}

func printFile(s remote.Session, download io.Reader) error {
	out := s.Stdout
	if s.IsTerminal(out) {
		out = printableLines{out}
	}
	if _, err := io.Copy(out, download); err != nil {
		_, _ = io.WriteString(out, "\n"+(&Output{Format: CSV}).brokenRow()) // err matters more
		return fmt.Errorf("the download is incomplete: %w", err)
	}
	return nil
}

// printableLines drops the control characters by which someone else's file could drive a terminal.
type printableLines struct{ io.Writer }

func (w printableLines) Write(p []byte) (int, error) {
	shown := slices.DeleteFunc(slices.Clone(p), func(b byte) bool { return b < ' ' && b != '\n' && b != '\t' })
	_, err := w.Writer.Write(shown)
	return len(p), err
}

// meter shows how much has been written to it.
type meter struct {
	progress *console.Progress
	size     int64
}

func (m *meter) Write(p []byte) (int, error) {
	m.size += int64(len(p))
	m.progress.Update("%s downloaded", console.FormatSize(m.size))
	return len(p), nil
}
