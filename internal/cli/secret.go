package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/pflag"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSecretFile keeps a wrong path, such as a device, from being read without end.
const maxSecretFile = 16 << 10

var errEmptySecret = errors.New("it is empty")

// secret is a pair of flags, --NAME and --NAME-file, for one value.
type secret struct {
	value, path    string
	flag, fileFlag *pflag.Flag
}

func secretFlags(flags *pflag.FlagSet, name, usage string) *secret {
	s := new(secret)
	s.flag = flags.VarPF(parsed(&s.value, "", cleanSecret), name, "", usage)
	flags.StringVar(&s.path, name+"-file", "", "read --"+name+" from this `FILE`")
	s.fileFlag = flags.Lookup(name + "-file")
	annotate(s.flag, secretAnnotation)
	exclusive(flags, s.flag.Name, s.fileFlag.Name)
	return s
}

// read returns the secret, or "" if neither flag is set.
func (s *secret) read() (string, error) {
	if !s.fileFlag.Changed {
		return s.value, nil
	}
	value, err := readSecretFile(s.path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", origin(s.fileFlag), err)
	}
	annotate(s.flag, originAnnotation, origin(s.fileFlag))
	return value, nil
}

// readSecretFile reads a file that holds one secret, however an editor or a shell saved it.
func readSecretFile(path string) (string, error) {
	value, err := readText(path)
	if err == nil {
		value, err = cleanSecret(value)
	}
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	if err != nil {
		return "", fmt.Errorf("cannot use %q: %w", path, err)
	}
	return value, nil
}

func readText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxSecretFile+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxSecretFile {
		return "", errors.New("it is too large to be a key")
	}
	// Without a byte order mark, UTF-16 shows by the zero half of each ASCII character.
	var unmarked transform.Transformer = transform.Nop
	if zero := bytes.IndexByte(data, 0); zero == 0 {
		unmarked = textunicode.UTF16(textunicode.BigEndian, textunicode.IgnoreBOM).NewDecoder()
	} else if zero == 1 {
		unmarked = textunicode.UTF16(textunicode.LittleEndian, textunicode.IgnoreBOM).NewDecoder()
	}
	data, _, err = transform.Bytes(textunicode.BOMOverride(unmarked), data)
	return string(data), err
}

// cleanSecret drops surrounding white space, as HTTP would, and refuses what
// cannot travel in a header.
func cleanSecret(s string) (string, error) {
	s = strings.TrimSpace(s)
	switch {
	case s == "":
		return "", errEmptySecret
	case strings.ContainsAny(s, "\r\n"):
		return "", errors.New("it has several lines; keep only the key")
	case strings.ContainsRune(s, utf8.RuneError):
		return "", errors.New("it is not UTF-8 text")
	case strings.ContainsFunc(s, unicode.IsControl):
		return "", errors.New("it has control characters; keep only the key")
	}
	return s, nil
}

// variableSecret reads the variables of a secret whose flags belong to another
// command. It returns the secret, or "", and the variable that gave it.
func variableSecret(name string, getenv func(string) string) (value, source string, err error) {
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	s := secretFlags(flags, name, "")
	if err := readVariables(flags, getenv); err != nil {
		return "", "", err
	}
	value, err = s.read()
	return value, origin(s.flag), err
}
