package redirect

import (
	"context"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/server/listener"
	"ringlet/internal/service/limits"
	"ringlet/internal/service/passwords"
	"ringlet/internal/service/resolve"
	"ringlet/internal/visitor"
)

// Limits counts the clicks that links with a limit have used. See [limits.Service].
type Limits interface {
	Take(ctx context.Context, l limits.Limit) (taken bool, err error)
	Used(ctx context.Context, l limits.Limit) (int64, error)
}

// FollowGuarded is [Handler.Follow] for a request that may as well be a mistyped API call.
// It reports false, and writes nothing, unless the request is for the form of a link's guards.
func (h *Handler) FollowGuarded(ctx *fasthttp.RequestCtx, code string) bool {
	if !fromOwnForm(ctx) {
		v := visitor.New(ctx, &h.cfg.Sources)
		found, err := h.finder.find(ctx, link.Key{Domain: h.cfg.Domains.ForHost(ctx.Host()).ID, Code: code}, &v)
		if err != nil {
			h.Fail(ctx, err)
			return true
		}
		if found.entry == nil || !found.entry.Target.Guarded() {
			return false
		}
	}
	h.Follow(ctx, code)
	return true
}

// passGuards takes a visitor through a link's password, and then its click limit. It brings the
// decision up to date, and reports false if it has answered the visitor instead.
func (h *Handler) passGuards(ctx *fasthttp.RequestCtx, found *match, v *visitor.Visitor, d *link.Decision) bool {
	if err := h.learnClicksUsed(ctx, found, v, d); err != nil {
		h.Fail(ctx, err)
		return false
	}
	if d.Outcome == link.NeedsPassword && h.onPlainPort(ctx) {
		SendToHTTPS(ctx, h.secureOrigin(ctx))
		return false
	}
	if d.Outcome == link.NeedsPassword && ctx.IsPost() {
		if !h.checkPassword(ctx, found, v) {
			return false
		}
		*d = h.decide(found.entry, v, 0)
	}
	if d.Outcome == link.NeedsClick && asksIn(ctx, found, v) {
		if err := h.takeClick(ctx, found.entry, v, d); err != nil {
			h.Fail(ctx, err)
			return false
		}
	}
	switch {
	case d.Outcome != link.NeedsPassword && d.Outcome != link.NeedsClick:
		return true
	case !opens(ctx) && !ctx.IsOptions() && !ctx.IsPost():
		ctx.Response.Header.Set("Allow", "GET, HEAD, OPTIONS, POST")
		formOnlyPage.write(ctx)
	case d.Outcome == link.NeedsPassword:
		passwordPage.writeForm(ctx)
	default:
		buttonPage.writeForm(ctx)
	}
	return false
}

// asksIn reports whether a request is a person's wish to go to the destination.
func asksIn(ctx *fasthttp.RequestCtx, found *match, v *visitor.Visitor) bool {
	return ctx.IsPost() || ctx.IsGet() && !found.preview && !v.Automatic() && v.InBrowser() && !v.Class().Bot
}

// learnClicksUsed decides again with the count of clicks used, where that can change the answer.
func (h *Handler) learnClicksUsed(ctx *fasthttp.RequestCtx, found *match, v *visitor.Visitor, d *link.Decision) error {
	limit := limitOf(found.entry)
	ended := d.Outcome != link.NeedsPassword && d.Outcome != link.NeedsClick && d.Outcome != link.Blocked && d.Outcome != link.NotStarted
	willTake := d.Outcome == link.NeedsClick && asksIn(ctx, found, v)
	if found.entry.Target.Settings.MaxClicks == 0 || ended || willTake {
		return nil
	}
	if err := h.cfg.CPU.Admit(admission.Visits, lookupCost); err != nil {
		return err
	}
	used, err := h.cfg.Limits.Used(context.Background(), limit)
	*d = h.decide(found.entry, v, used)
	return err
}

// takeClick decides again once the visitor has a click, or has found none left.
func (h *Handler) takeClick(ctx *fasthttp.RequestCtx, entry *resolve.Entry, v *visitor.Visitor, d *link.Decision) (err error) {
	if err := h.cfg.CPU.Admit(admission.Visits, lookupCost); err != nil {
		return err
	}
	if listener.ClientLeft(ctx) {
		return errClientLeft
	}
	limit := limitOf(entry)
	if v.Passed.Limit, err = h.cfg.Limits.Take(context.Background(), limit); err != nil {
		return err
	}
	*d = h.decide(entry, v, limit.Max)
	return nil
}

func limitOf(entry *resolve.Entry) limits.Limit {
	s := entry.Target.Settings
	return limits.Limit{ID: entry.Label.ID, Key: entry.Label.Key, Max: s.MaxClicks - s.LaterClicksUsed, Floor: s.ClicksUsed}
}

// checkPassword reports whether the posted password is right, and answers if it is not.
func (h *Handler) checkPassword(ctx *fasthttp.RequestCtx, found *match, v *visitor.Visitor) bool {
	guess := passwords.Guess{
		Link: &found.entry.Label, Hash: found.entry.Target.Settings.Password, Password: postedField(ctx, passwordField), From: v.Address(),
	}
	if guess.Password == "" {
		noPasswordPage.writeForm(ctx)
		return false
	}
	verdict, wait, err := h.cfg.Passwords.Check(context.Background(), &guess)
	switch {
	case err != nil:
		h.Fail(ctx, err)
	case verdict != passwords.Right:
		h.refuseGuess(ctx, verdict, wait)
	case listener.ClientLeft(ctx):
		h.Fail(ctx, errClientLeft)
	default:
		// The guess may have waited for seconds, in which the link may have been turned off or given another password.
		if current := h.cfg.Resolver.Peek(guess.Link.Key); current != nil {
			found.entry = current
		}
		v.Passed.Password = found.entry.Target.Guarded() && found.entry.Target.Settings.Password == guess.Hash
		return true
	}
	return false
}

func (h *Handler) refuseGuess(ctx *fasthttp.RequestCtx, verdict passwords.Verdict, wait time.Duration) {
	switch verdict {
	case passwords.Limited:
		h.limited.Add(1)
		retryAfter(ctx, wait)
		tooManyGuessesPage.writeForm(ctx)
	case passwords.Busy:
		// This is not counted as a 503, or a flood of guesses would raise the alert for visits that fail.
		retryAfter(ctx, wait)
		busyPage.writeForm(ctx)
	default:
		wrongPasswordPage.writeForm(ctx)
	}
}

// answerForm lets in whoever has posted a form. It ignores the link's status, since a 307 or 308 would send the password on.
func (h *Handler) answerForm(ctx *fasthttp.RequestCtx, entry *resolve.Entry, v *visitor.Visitor, d *link.Decision) {
	writeRedirect(&ctx.Response.Header, link.Key{}, &link.Decision{Status: http.StatusSeeOther, Location: d.Location})
	// The referrer is the form itself, if a client sends one at all.
	ctx.Request.Header.Del("Referer")
	v.Passed.Form = true
	h.countClick(ctx, entry, v, d.Destination)
}
