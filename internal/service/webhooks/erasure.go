package webhooks

import (
	"context"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
)

// Stored messages cannot be searched. So an erasure leaves marks, which each attempt looks for.

// erasureSlack allows for caches that serve a link a moment longer, and for clocks to differ.
const erasureSlack = 10 * time.Second

// anyLink is marked by every erasure, and spares most attempts a look for each of their links. Clicks are many, and look
// only at their workspace's mark. Changes look at that of no workspace, since their link may have moved.
func anyLink(workspace string) string { return "any in " + workspace }

// clickedLink is what an erasure calls a link of which only the name is known.
func clickedLink(domain, code string) string { return domain + "/" + code }

// Erase keeps what has been queued about a link from being sent, or sent again. It is called before the link is erased.
func (s *Service) Erase(ctx context.Context, r *link.Record, domain string) error {
	if s == nil || len(s.hooks.All()) == 0 {
		return nil
	}
	now := s.now()
	var marks []Row
	for _, what := range []string{anyLink(""), anyLink(r.Workspace), r.ID.String(), clickedLink(domain, r.Key.Code)} {
		marks = append(marks, Row{List: erasedList(what), Value: encode(now), Until: now.Add(2 * KeptFor)})
	}
	return s.cfg.Store.PutWebhookRows(ctx, marks)
}

// dropErased takes out of a message what it has about links that were erased later.
func (s *Service) dropErased(ctx context.Context, m *message) error {
	erasedAt := map[string]time.Time{}
	erasedSince := func(what string, at time.Time) (_ bool, err error) {
		mark, known := erasedAt[what]
		if !known {
			admission.Yield(ctx)
			_, err = s.read(ctx, Range{List: erasedList(what)}, &mark)
			erasedAt[what] = mark
		}
		return mark.Add(erasureSlack).After(at), err
	}
	var kept []part
	for _, p := range m.Parts {
		var erased bool
		var err error
		if p.Erasable != "" {
			erased, err = erasedSince(anyLink(m.Workspace), p.At)
		}
		if erased {
			erased, err = erasedSince(p.Erasable, p.At)
		}
		if err != nil {
			return err
		}
		if !erased {
			kept = append(kept, p)
		}
	}
	m.Parts = kept
	return nil
}
