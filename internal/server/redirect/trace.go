package redirect

import (
	"context"
	"strings"

	"github.com/valyala/fasthttp"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/resolve"
	"ringlet/internal/visitor"
)

// Trace takes a short URL through the steps of [Handler.Follow], but counts nothing: no click, no use of a limit and no unknown code.
// A link of another workspace is absent.
func (h *Handler) Trace(ctx context.Context, workspace, shortURL string) (wire.Arrival, error) {
	var uri fasthttp.URI
	if err := uri.Parse(nil, []byte(shortURL)); err != nil || len(uri.Host()) == 0 {
		return wire.Arrival{}, nil //nolint:nilerr // no visitor can ask for it, so it has no link
	}
	domain := h.cfg.Domains.ForHost(uri.Host())
	arrival := wire.Arrival{Domain: domain.Name}
	if domain.Removed {
		arrival.State = wire.StateDomainRemoved
		return arrival, nil
	}
	code := strings.TrimPrefix(string(uri.Path()), "/")
	possible := spellings(code)
	if link.Reserved(code) || len(possible) == 0 {
		return arrival, nil
	}
	found, err := h.finder.lookUp(domain.ID, possible, true)
	if err != nil || found.entry == nil || found.preview || found.entry.Label.Workspace != workspace {
		return arrival, err
	}
	return arrival, h.describe(ctx, found.entry, &arrival)
}

// describe fills in what a visitor of a link gets, who knows its password.
func (h *Handler) describe(ctx context.Context, entry *resolve.Entry, arrival *wire.Arrival) error {
	v := visitor.Visitor{Passed: visitor.Passed{Password: true}}
	var used int64
	if s := entry.Target.Settings; s != nil && s.MaxClicks != 0 {
		var err error
		if used, err = h.cfg.Limits.Used(ctx, limitOf(entry)); err != nil {
			return err
		}
	}
	decision := h.decide(entry, &v, used)
	if decision.Outcome == link.NeedsClick {
		v.Passed.Limit = true
		decision = h.decide(entry, &v, used)
	}
	arrival.State = decision.State()
	if decision.Outcome == link.Deleted {
		arrival.State = wire.StateDeleted
	}
	arrival.Location = decision.Location

	target, _ := h.cfg.Mends.MendedTarget(entry.Record(), entry.MendMark)
	served := target.Record()
	settings := served.Wire()
	arrival.LongURL = served.LongURL
	arrival.Rules = settings.Rules.Value
	arrival.Split = settings.Split.Value
	arrival.HasPassword = served.Password != ""
	target.AnyURL(func(url string) bool {
		if url != "" && h.cfg.Env.Blocks(url) {
			arrival.BlockedURL = url
		}
		return arrival.BlockedURL != ""
	})
	return nil
}
