package flags

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/pflag"
)

// maxSecretFile keeps a wrong path, such as a device, from being read without end.
const maxSecretFile = 16 << 10

// ErrEmptySecret is wrapped by the error for a secret that has only white space.
var ErrEmptySecret = errors.New("it is empty")

// Secret adds the pair of flags --NAME and --NAME-file. Target gets the file's content from [Resolve].
func Secret(flags *pflag.FlagSet, target *string, name, usage string) {
	flags.Var(Parsed(target, "", CleanSecret), name, usage)
	flags.String(name+"-file", "", "read --"+name+" from this `FILE`")
	Conceal(flags.Lookup(name))
	annotate(flags.Lookup(name), fileAnnotation)
	Exclusive(flags, name, name+"-file")
}

// readSecretFiles sets each [Secret] whose file is given.
func readSecretFiles(flags *pflag.FlagSet) error {
	for _, flag := range all(flags) {
		_, isSecret := flag.Annotations[fileAnnotation]
		if !isSecret || !flags.Changed(flag.Name+"-file") {
			continue
		}
		file := flags.Lookup(flag.Name + "-file")
		secret, err := ReadSecretFile(file.Value.String())
		if err != nil {
			return fmt.Errorf("%s: %w", Origin(file), err)
		}
		annotate(flag, originAnnotation, Origin(file))
		if err := flag.Value.Set(secret); err != nil {
			return err
		}
	}
	return nil
}

// ReadSecretFile reads a file that holds one secret, however an editor or a shell saved it.
func ReadSecretFile(path string) (string, error) {
	value, err := ReadFile(path, maxSecretFile)
	if errors.Is(err, errTooLarge) {
		err = errors.New("it is too large to be a key")
	}
	if err == nil {
		value, err = CleanSecret(value)
	}
	if err != nil {
		return "", fmt.Errorf("cannot use %q: %w", path, err)
	}
	return value, nil
}

// CleanSecret drops surrounding white space, as HTTP would, and refuses what
// cannot travel in a header.
func CleanSecret(s string) (string, error) {
	s = strings.TrimSpace(s)
	switch {
	case s == "":
		return "", ErrEmptySecret
	case strings.ContainsAny(s, "\r\n"):
		return "", errors.New("it has several lines; keep only the key")
	case strings.ContainsRune(s, utf8.RuneError):
		return "", errors.New("it is not UTF-8 text")
	case strings.ContainsFunc(s, unicode.IsControl):
		return "", errors.New("it has control characters; keep only the key")
	}
	return s, nil
}

// VariableSecret reads the variables of a secret whose flags belong to another
// command. It returns the secret, or "", and the variable that gave it.
func VariableSecret(name string, getenv func(string) string) (value, source string, err error) {
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	Secret(flags, &value, name, "")
	err = Resolve(flags, getenv)
	return value, Origin(flags.Lookup(name)), err
}
