package remote

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"ringlet/internal/cli/flags"
)

// Consent is a command's leave to do what may be regretted.
type Consent struct {
	// Given is set by --yes.
	Given bool
}

// ConsentFlag adds --yes. It has no variable, which would answer every command's question.
func ConsentFlag(f *pflag.FlagSet, usage string) *Consent {
	c := new(Consent)
	f.BoolVarP(&c.Given, "yes", "y", false, usage)
	flags.TypedOnly(f, "yes")
	return c
}

// Ask returns an error unless --yes was given, or the person at the terminal says yes. Tell them what is at stake first.
func (c *Consent) Ask(ctx context.Context, s Session, question string) error {
	if c.Given {
		return nil
	}
	if !s.CanAsk() {
		return errors.New("nothing was changed; there is no terminal to ask at, so add --yes to go ahead")
	}
	if answer, err := s.Ask(ctx, question+" [y/N]"); err != nil || answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}
