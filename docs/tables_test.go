// Package docs tests the manual, and generates its tables of commands, flags and fields.
//
// A generated table stands between one of these comments and <!-- end -->:
//
//	<!-- commands -->                     every command
//	<!-- flags link create -->            a command's flags; those that the page has shown already are only named
//	<!-- flags serve: listen tls-* -->    the flags that match, which later tables on the page leave out
//	<!-- fields NewLink -->               the fields of a type in client/wire
//
// "go test ./docs" fails when a table has drifted from the code, and "go test ./docs -update" rewrites it.
package docs

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ringlet/client/wire"
	"ringlet/internal/cli"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
)

var update = flag.Bool("update", false, "rewrite the generated tables")

var region = regexp.MustCompile(`(?s)<!-- (commands|flags|fields) ?([^>]*?) -->\n.*?<!-- end -->`)

func TestTablesAreCurrent(t *testing.T) {
	root := cli.NewRoot(console.Env{Stdout: io.Discard, Stderr: io.Discard, Getenv: linuxEnv, Now: time.Now})
	documented := map[string]bool{}
	for _, name := range pages(t) {
		g := generator{t: t, root: root, shown: map[string]bool{}, common: map[string]bool{}}
		text := read(t, name)
		current := region.ReplaceAllStringFunc(text, g.fill)
		for row := range g.shown {
			documented[row] = true
		}
		switch {
		case current == text:
		case *update:
			check(t, os.WriteFile(name, []byte(current), 0o644))
		default:
			t.Errorf("%s has drifted from the code; run: go test ./docs -update", name)
		}
	}
	for _, cmd := range leafCommands(root) {
		for _, f := range flagsOf(cmd) {
			if !documented[flagRow(f)] {
				t.Errorf("no table has --%s of %s; add a <!-- flags ... --> comment for it", f.Name, cmd.CommandPath())
			}
		}
	}
}

// linuxEnv gives --data-dir the same default on every machine.
func linuxEnv(name string) string {
	if name == "XDG_DATA_HOME" {
		return "/home/you/.local/share"
	}
	return ""
}

// generator fills the regions of one page.
type generator struct {
	t    *testing.T
	root *cobra.Command
	// shown holds the rows of flags that the page has had so far, and common those that a pattern chose.
	shown, common map[string]bool
}

func (g generator) fill(old string) string {
	match := region.FindStringSubmatch(old)
	var table string
	switch kind, subject := match[1], match[2]; kind {
	case "commands":
		table = g.commands()
	case "flags":
		table = g.flags(subject)
	case "fields":
		table = g.fields(subject)
	}
	comment, _, _ := strings.Cut(old, "\n")
	return comment + "\n\n" + table + "\n<!-- end -->"
}

// commands links each command to the heading with its name, or else with its group's.
func (g generator) commands() string {
	headings := anchors(read(g.t, "reference/cli.md"))
	table := header("command", "what it does")
	for _, cmd := range leafCommands(g.root) {
		words := strings.Fields(cmd.CommandPath())[1:]
		usage := code(cmd.Parent().CommandPath() + " " + cmd.Use)
		for _, anchor := range []string{strings.Join(words, "-"), words[0]} {
			if slices.Contains(headings, anchor) {
				usage = fmt.Sprintf("[%s](#%s)", usage, anchor)
				break
			}
		}
		table += row(usage, cmd.Short)
	}
	return table
}

func (g generator) flags(subject string) string {
	command, patterns, _ := strings.Cut(subject, ":")
	cmd, rest, err := g.root.Find(strings.Fields(command))
	if err != nil || len(rest) > 0 {
		g.t.Fatalf("there is no command %q", command)
	}
	table := header("flag", "variable", "default", "meaning")
	var repeated []string
	for _, f := range flagsOf(cmd) {
		line := flagRow(f)
		if g.common[line] || !matches(f.Name, strings.Fields(patterns)) {
			continue
		}
		if g.shown[line] {
			repeated = append(repeated, code("--"+f.Name))
			continue
		}
		g.shown[line] = true
		g.common[line] = patterns != ""
		table += line
	}
	if len(repeated) > 0 {
		table += "\nAlso, as above: " + strings.Join(repeated, ", ") + ".\n"
	}
	return table
}

func matches(name string, patterns []string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

func leafCommands(cmd *cobra.Command) (leaves []*cobra.Command) {
	if !cmd.HasSubCommands() {
		return []*cobra.Command{cmd}
	}
	if cmd.HasAvailableLocalFlags() {
		leaves = append(leaves, cmd)
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			leaves = append(leaves, leafCommands(sub)...)
		}
	}
	return leaves
}

func flagsOf(cmd *cobra.Command) (all []*pflag.Flag) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) { all = append(all, f) })
	return all
}

var flagName = regexp.MustCompile(`--[a-z][a-z-]*(=\w+)?`)

func flagRow(f *pflag.Flag) string {
	placeholder, help := pflag.UnquoteUsage(f)
	name := strings.TrimSpace("--" + f.Name + " " + placeholder)
	if f.Shorthand != "" {
		name = "-" + f.Shorthand + ", " + name
	}
	var variable, byDefault string
	if flags.HasVariable(f) {
		variable = flags.Variable(f.Name)
		help = strings.TrimSuffix(help, " ["+variable+"]")
	}
	if !slices.Contains([]string{"false", "0", "[]"}, f.DefValue) {
		byDefault = strings.Replace(f.DefValue, "/home/you", "~", 1)
	}
	return row(code(name), code(variable), code(byDefault), flagName.ReplaceAllStringFunc(help, code))
}

func wireTypes() []any {
	return []any{
		wire.Link{}, wire.NewLink{}, wire.LinkEdit{}, wire.Settings{}, wire.ImportRow{}, wire.Arrival{}, wire.TagEdit{}, wire.Tag{},
		wire.RowMatch{}, wire.Upload{}, wire.Job{}, wire.TrialVisitor{}, wire.TrialResult{}, wire.Certificate{},
		wire.Stats{}, wire.NewKey{}, wire.Overview{}, wire.NodeStatus{}, wire.Location{}, wire.Change{}, wire.Event{},
		wire.EdgeStatus{}, wire.MoveStatus{}, wire.ClickBatches{}, wire.Webhook{}, wire.Delivery{},
	}
}

// fields gives a row to each field, but neighbours that differ only in name share one.
func (g generator) fields(typeName string) string {
	types := wireTypes()
	i := slices.IndexFunc(types, func(value any) bool { return reflect.TypeOf(value).Name() == typeName })
	if i < 0 {
		g.t.Fatalf("add %s to wireTypes", typeName)
	}
	var rows [][]string
	for field := range reflect.TypeOf(types[i]).Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if options == "omitzero" {
			name += "?"
		}
		cells := []string{code(name), valuesOf(field), field.Tag.Get("doc")}
		last := len(rows) - 1
		switch {
		case name == "-":
		case field.Type == reflect.TypeFor[wire.Settings]():
			rows = append(rows, []string{"[any setting](../guides/link-settings.md#settings-in-the-api)", "", ""})
		case last >= 0 && slices.Equal(rows[last][1:], cells[1:]):
			rows[last][0] += ", " + cells[0]
		default:
			rows = append(rows, cells)
		}
	}
	table := header("field", "value", "meaning")
	for _, cells := range rows {
		table += row(cells...)
	}
	return table
}

func valuesOf(field reflect.StructField) string {
	if enum := field.Tag.Get("enum"); enum != "" && field.Type.Kind() != reflect.Slice {
		return code(strings.ReplaceAll(enum, ",", "`, `"))
	}
	return jsonType(field.Type)
}

func jsonType(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[time.Time](), t == reflect.TypeFor[wire.Time]():
		return "time"
	case strings.HasPrefix(t.Name(), "Optional["):
		return jsonType(t.Field(0).Type)
	}
	switch t.Kind() {
	case reflect.Pointer:
		return jsonType(t.Elem())
	case reflect.Slice:
		return jsonType(t.Elem()) + "s"
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Struct, reflect.Map:
		return "object"
	}
	return "number"
}

func header(names ...string) string {
	return row(names...) + row(slices.Repeat([]string{"---"}, len(names))...)
}

func row(cells ...string) string {
	line := "|"
	for _, cell := range cells {
		line += strings.TrimRight(" "+strings.ReplaceAll(cell, "|", `\|`), " ") + " |"
	}
	return line + "\n"
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
