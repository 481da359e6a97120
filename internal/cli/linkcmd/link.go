// Package linkcmd has the commands below "ringlet link".
package linkcmd

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
)

// Link returns the command "ringlet link".
func Link(env console.Env) *cobra.Command {
	return flags.Group(&cobra.Command{
		Use:        "link",
		Aliases:    []string{"links"},
		SuggestFor: []string{"url", "shorten"},
		Short:      "Create, find, change, delete and restore links, and see their clicks",
		Example: `  ringlet link create https://example.com/spring-sale --alias sale
  ringlet link edit sale --url https://example.com/summer-sale
  ringlet link list --search example.com
  ringlet link history sale
  ringlet link stats sale`,
	},
		newCreate(env),
		newGet(env),
		newTry(env),
		newList(env),
		newEdit(env),
		newDelete(env),
		newHistory(env),
		newRestore(env),
		newMove(env),
		newStats(env),
		newQR(env),
	)
}

// parseTag reads the one tag that picks links.
func parseTag(s string) (string, error) {
	s = strings.TrimSpace(s)
	if s == "" {
		return "", errors.New("name a tag")
	}
	return flags.ParseText(s)
}

// valueOf returns what p points to, or zero if it is nil.
func valueOf[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
