package flags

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
	// typedOnlyAnnotation marks a flag with no variable.
	typedOnlyAnnotation = "ringlet-typed-only"
	// secretAnnotation keeps a flag's value out of messages.
	secretAnnotation = "ringlet-secret"
	// fileAnnotation marks a [Secret], which the flag of its name with -file can set.
	fileAnnotation = "ringlet-file"
)

// Variable returns the name of a flag's environment variable.
func Variable(flag string) string {
	return "RINGLET_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

var wordStart = regexp.MustCompile(`[A-Z]+`)

// ForField returns the name of the flag for a field of the API or an option: urlColumn is url-column.
func ForField(name string) string { return strings.ToLower(wordStart.ReplaceAllString(name, "-$0")) }

// HasVariable reports whether a variable can set the flag.
func HasVariable(f *pflag.Flag) bool {
	_, typedOnly := f.Annotations[typedOnlyAnnotation]
	return !typedOnly && f.Name != "help"
}

// ShowVariables adds each flag's variable to its help, in cmd and the commands below it.
func ShowVariables(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if HasVariable(f) {
			f.Usage += " [" + Variable(f.Name) + "]"
		}
	})
	for _, sub := range cmd.Commands() {
		ShowVariables(sub)
	}
}

// Together groups flags: if any is typed, the variables of all are ignored.
func Together(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		annotate(flags.Lookup(name), yieldsAnnotation, names...)
	}
}

// Exclusive lets only one of two flags be set. A typed one beats the other's variable.
func Exclusive(flags *pflag.FlagSet, a, b string) {
	Together(flags, a, b)
	annotate(flags.Lookup(a), excludesAnnotation, b)
}

// TypedOnly gives flags no variable, because one that was set for another command would do harm here.
func TypedOnly(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		annotate(flags.Lookup(name), typedOnlyAnnotation)
	}
}

// Conceal keeps a flag's value out of messages.
func Conceal(f *pflag.Flag) { annotate(f, secretAnnotation) }

func annotate(f *pflag.Flag, key string, values ...string) {
	if f.Annotations == nil {
		f.Annotations = map[string][]string{}
	}
	f.Annotations[key] = append(f.Annotations[key], values...)
}

func all(flags *pflag.FlagSet) (list []*pflag.Flag) {
	flags.VisitAll(func(f *pflag.Flag) { list = append(list, f) })
	return list
}

// Resolve sets the flags that were not typed from their variables, after which they
// count as Changed, and each [Secret] from its file. An empty variable is an unset one.
func Resolve(flags *pflag.FlagSet, getenv func(string) string) error {
	typed := map[string]bool{}
	for _, f := range all(flags) {
		typed[f.Name] = f.Changed
	}
	for _, f := range all(flags) {
		name := Variable(f.Name)
		value := getenv(name)
		overruled := f.Changed || slices.ContainsFunc(f.Annotations[yieldsAnnotation], func(n string) bool { return typed[n] })
		if value == "" || overruled || !HasVariable(f) {
			continue
		}
		if err := f.Value.Set(value); err != nil {
			return BadValue(name, f, value, err)
		}
		f.Changed = true
		annotate(f, originAnnotation, name)
	}
	for _, f := range all(flags) {
		for _, other := range f.Annotations[excludesAnnotation] {
			if f.Changed && flags.Changed(other) {
				return Usagef("give %s or %s, not both", Origin(f), Origin(flags.Lookup(other)))
			}
		}
	}
	return readSecretFiles(flags)
}

// Origin names what set a flag: the flag itself, or else its variable or file.
func Origin(f *pflag.Flag) string {
	if from := f.Annotations[originAnnotation]; len(from) > 0 {
		return from[0]
	}
	return "--" + f.Name
}

// Typed reports whether a flag is on the command line, as against unset or set by its variable.
func Typed(f *pflag.Flag) bool { return f.Changed && Origin(f) == "--"+f.Name }

// FirstChanged returns the origin of the first of these flags that is set, or "".
func FirstChanged(flags *pflag.FlagSet, names ...string) string {
	if i := slices.IndexFunc(names, flags.Changed); i >= 0 {
		return Origin(flags.Lookup(names[i]))
	}
	return ""
}

var flagMention = regexp.MustCompile(`--[a-z][a-z-]*`)

// Origins returns a note on the flags that a message names but the user never
// typed. A node's errors name flags, and cannot know what set them.
func Origins(flags *pflag.FlagSet, message string) string {
	var notes []string
	for _, mention := range flagMention.FindAllString(message, -1) {
		f := flags.Lookup(mention[2:])
		if f == nil || Origin(f) == mention || strings.Contains(message, Origin(f)) {
			continue
		}
		if note := fmt.Sprintf("%s was set by %s", mention, Origin(f)); !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	if len(notes) == 0 {
		return ""
	}
	return " (" + strings.Join(notes, ", ") + ")"
}
