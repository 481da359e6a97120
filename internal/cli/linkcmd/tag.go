package linkcmd

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"ringlet/client"
	"ringlet/internal/cli/remote"
)

// countTagged returns how many links have a tag. That is only for show, so a failure gives zero.
func countTagged(ctx context.Context, api *client.Client, tag string) int64 {
	stats, err := api.TagStats(ctx, tag, client.Period{})
	if err != nil {
		return 0
	}
	return valueOf(stats.Links)
}

// noSuchTag takes what [remote.Session.Elsewhere] returns.
func noSuchTag(tag, elsewhere string) error {
	if elsewhere != "" {
		return fmt.Errorf("no link has the tag %q %s", tag, elsewhere)
	}
	return fmt.Errorf(`no link has the tag %q; "ringlet tag list" shows the tags`, tag)
}

// explainNoTag adds where else to look to a job's refusal of a tag. A server that lacks the route answers 404 too.
func explainNoTag(ctx context.Context, s remote.Session, tag string, err error) error {
	if remote.Status(err) == http.StatusNotFound && strings.Contains(err.Error(), "no link has") {
		return noSuchTag(tag, s.Elsewhere(ctx))
	}
	return err
}
