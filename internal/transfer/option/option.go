// Package option makes errors that name an option of an import, so that each front end can spell the name in its own way.
package option

import (
	"errors"
	"fmt"
	"slices"
)

// Name is an option's name as the API spells it.
type Name string

// The options that errors name.
const (
	URLColumn  Name = "urlColumn"
	RefColumn  Name = "refColumn"
	CodeColumn Name = "codeColumn"
	DateOrder  Name = "dateOrder"
	Decimal    Name = "decimal"
	Domain     Name = "domain"
	Sheet      Name = "sheet"
	Encoding   Name = "encoding"
	Zone       Name = "tz"
	Ignore     Name = "ignore"
	Use        Name = "use"
	Existing   Name = "existing"
)

type message struct {
	format string
	args   []any
	// original is the error that [Spell] made this one of, if it did.
	original error
}

func (m *message) Error() string { return fmt.Sprintf(m.format, m.args...) }
func (m *message) Unwrap() error { return m.original }

// Errorf returns an error whose arguments may be a [Name], or another such error.
// Add context to it with Errorf too: [Spell] drops the text that any other wrapper adds.
func Errorf(format string, args ...any) error { return &message{format: format, args: args} }

// Spell returns err with the names in it spelled by spell. All other text stays as it is.
func Spell(err error, spell func(Name) string) error {
	m, ok := errors.AsType[*message](err)
	if !ok {
		return err
	}
	args := slices.Clone(m.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Name:
			args[i] = spell(arg)
		case error:
			args[i] = Spell(arg, spell)
		}
	}
	return &message{m.format, args, err}
}
