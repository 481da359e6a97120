package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Annotations that flags carry.
const (
	// excludesAnnotation lists the flags that cannot be set along with this one.
	excludesAnnotation = "ringlet-excludes"
	// yieldsAnnotation lists the flags that, if typed, switch off this one's variable.
	yieldsAnnotation = "ringlet-yields-to"
	// originAnnotation says where a value came from, if it was not typed.
	originAnnotation = "ringlet-origin"
	// typedOnlyAnnotation marks a flag with no variable, because another command's use of it would do harm here.
	typedOnlyAnnotation = "ringlet-typed-only"
	// secretAnnotation keeps a flag's value out of messages.
	secretAnnotation = "ringlet-secret"
)

// variable returns the name of a flag's environment variable.
func variable(flag string) string {
	return "RINGLET_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

func hasVariable(f *pflag.Flag) bool {
	_, typedOnly := f.Annotations[typedOnlyAnnotation]
	return !typedOnly && f.Name != "help"
}

// showVariables adds each flag's variable to its help, in cmd and the commands below it.
func showVariables(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if hasVariable(f) {
			f.Usage += " [" + variable(f.Name) + "]"
		}
	})
	for _, sub := range cmd.Commands() {
		showVariables(sub)
	}
}

// together makes flags one decision: if any is typed, the variables of all are ignored.
func together(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		annotate(flags.Lookup(name), yieldsAnnotation, names...)
	}
}

// exclusive lets only one of two flags be set. A typed one beats the other's variable.
func exclusive(flags *pflag.FlagSet, a, b string) {
	together(flags, a, b)
	annotate(flags.Lookup(a), excludesAnnotation, b)
}

func annotate(f *pflag.Flag, key string, values ...string) {
	if f.Annotations == nil {
		f.Annotations = map[string][]string{}
	}
	f.Annotations[key] = append(f.Annotations[key], values...)
}

// readVariables sets the flags that were not typed from their variables, after
// which they count as Changed. An empty variable is an unset one.
func readVariables(flags *pflag.FlagSet, getenv func(string) string) error {
	var all []*pflag.Flag
	typed := map[string]bool{}
	flags.VisitAll(func(f *pflag.Flag) {
		all = append(all, f)
		typed[f.Name] = f.Changed
	})
	for _, f := range all {
		name := variable(f.Name)
		value := getenv(name)
		overruled := f.Changed || slices.ContainsFunc(f.Annotations[yieldsAnnotation], func(n string) bool { return typed[n] })
		if value == "" || overruled || !hasVariable(f) {
			continue
		}
		if err := f.Value.Set(value); err != nil {
			return badValue(name, f, value, err)
		}
		f.Changed = true
		annotate(f, originAnnotation, name)
	}
	for _, f := range all {
		for _, other := range f.Annotations[excludesAnnotation] {
			if f.Changed && flags.Changed(other) {
				return usagef("give %s or %s, not both", origin(f), origin(flags.Lookup(other)))
			}
		}
	}
	return nil
}

// origin names what set a flag: the flag itself, or else its variable or file.
func origin(f *pflag.Flag) string {
	if from := f.Annotations[originAnnotation]; len(from) > 0 {
		return from[0]
	}
	return "--" + f.Name
}

// setByVariables returns NAME="value" for each of these flags that its variable
// set. A variable meant for link create must not steer another command without a word.
func setByVariables(flags *pflag.FlagSet, names ...string) (set []string) {
	for _, name := range names {
		if f := flags.Lookup(name); origin(f) == variable(name) {
			set = append(set, fmt.Sprintf("%s=%q", origin(f), f.Value))
		}
	}
	return set
}

// firstChanged returns the origin of the first of these flags that is set, or "".
func firstChanged(flags *pflag.FlagSet, names ...string) string {
	if i := slices.IndexFunc(names, flags.Changed); i >= 0 {
		return origin(flags.Lookup(names[i]))
	}
	return ""
}

var flagMention = regexp.MustCompile(`--[a-z][a-z-]*`)

// origins returns a note on the flags that a message names but the user never
// typed. The node and the client know only the flags' names.
func origins(flags *pflag.FlagSet, message string) string {
	var notes []string
	for _, mention := range flagMention.FindAllString(message, -1) {
		f := flags.Lookup(mention[2:])
		if f == nil || origin(f) == mention || strings.Contains(message, origin(f)) {
			continue
		}
		if note := fmt.Sprintf("%s was set by %s", mention, origin(f)); !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	if len(notes) == 0 {
		return ""
	}
	return " (" + strings.Join(notes, ", ") + ")"
}
