package webhooks

import (
	"context"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
)

// Stored messages cannot be searched. So an erasure leaves marks, which each attempt looks for.

// anyLink is marked by every erasure, and spares most attempts a look for each of their links.
const anyLink = "any link"

// clickedLink is what an erasure calls a link of which only the name is known.
func clickedLink(domain, code string) string { return domain + "/" + code }

// Erase keeps what has been queued about a link from being sent, or sent again. It is called before the link is erased.
func (s *Service) Erase(ctx context.Context, id link.ID, domain, code string) error {
	if s == nil || len(s.hooks.All()) == 0 {
		return nil
	}
	now := s.now()
	var marks []Row
	for _, what := range []string{anyLink, id.String(), clickedLink(domain, code)} {
		marks = append(marks, Row{List: erasedList(what), Value: encode(now), Until: now.Add(KeptFor + clockSlack)})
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
		return mark.Add(clockSlack).After(at), err
	}
	var kept []part
	for _, p := range m.Parts {
		var erased bool
		var err error
		if p.Erasable != "" {
			erased, err = erasedSince(anyLink, p.At)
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
