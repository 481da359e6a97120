package webhooks

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/url"
	"slices"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

const (
	maxWebhooks = 10
	maxURLBytes = 2048
)

// subscription is a webhook as it is stored, with its secret and its whole URL.
type subscription struct {
	wire.Webhook
	OldSecrets []oldSecret `json:"oldSecrets,omitzero"`
}

// List returns the webhooks of the caller's workspace.
func (s *Service) List(caller *access.Principal) (*wire.Webhooks, error) {
	if err := caller.Require(access.Admin); err != nil {
		return nil, err
	}
	list := &wire.Webhooks{Webhooks: []*wire.Webhook{}}
	for _, hook := range s.of(caller.Workspace) {
		list.Webhooks = append(list.Webhooks, s.show(hook))
	}
	return list, nil
}

func (s *Service) of(workspace string) (hooks []*subscription) {
	for _, hook := range s.hooks.All() {
		if hook.Workspace == workspace {
			hooks = append(hooks, hook)
		}
	}
	slices.SortFunc(hooks, func(a, b *subscription) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return hooks
}

// Get returns one of the caller's webhooks.
func (s *Service) Get(caller *access.Principal, id string) (*wire.Webhook, error) {
	hook, err := s.find(caller, id)
	if err != nil {
		return nil, err
	}
	return s.show(hook), nil
}

func (s *Service) find(caller *access.Principal, id string) (*subscription, error) {
	if err := caller.Require(access.Admin); err != nil {
		return nil, err
	}
	hook := s.hooks.All()[id]
	if hook == nil || hook.Workspace != caller.Workspace {
		return nil, link.Errorf(link.ErrNotFound, "this workspace has no webhook with the id %.40q", id)
	}
	return hook, nil
}

// Create subscribes a URL. Every change that is made once it has returned is told.
func (s *Service) Create(ctx context.Context, caller *access.Principal, want wire.NewWebhook) (*wire.Webhook, error) {
	if err := caller.Require(access.Admin); err != nil {
		return nil, err
	}
	hook := &subscription{Webhook: wire.Webhook{
		ID: "wh_" + strings.ToLower(rand.Text()[:12]), Workspace: caller.Workspace, Secret: newSecret(),
		CreatedAt: s.now(), CreatedBy: caller.Actor(),
	}}
	if err := s.apply(hook, wire.WebhookEdit{URL: &want.URL, Events: &want.Events}); err != nil {
		return nil, err
	}
	if s.cfg.Gate != nil {
		if err := s.cfg.Gate(ctx); err != nil {
			return nil, err
		}
	}
	err := s.write(ctx, func() error {
		if len(s.of(caller.Workspace)) >= maxWebhooks {
			return link.Errorf(link.ErrConflict, "this workspace has %d webhooks, which is the limit; remove one first", maxWebhooks)
		}
		return s.hooks.Put(ctx, map[string]*subscription{hook.ID: hook})
	})
	if err != nil {
		return nil, err
	}
	s.audit(ctx, caller, wire.WebhookCreated, hook)
	return s.showWithSecret(hook), nil
}

// Edit changes a webhook's URL or events.
func (s *Service) Edit(ctx context.Context, caller *access.Principal, id string, edit wire.WebhookEdit) (*wire.Webhook, error) {
	hook, err := s.change(ctx, caller, id, wire.WebhookUpdated, func(hook *subscription) error {
		if edit == (wire.WebhookEdit{}) {
			return link.Invalidf("give url or events")
		}
		return s.apply(hook, edit)
	})
	if err != nil {
		return nil, err
	}
	return s.show(hook), nil
}

// Delete removes a webhook. Its deliveries that wait are not sent.
func (s *Service) Delete(ctx context.Context, caller *access.Principal, id string) error {
	if err := caller.Require(access.Admin); err != nil {
		return err
	}
	return s.write(ctx, func() error {
		hook, err := s.find(caller, id)
		if err != nil {
			return err
		}
		if err := s.hooks.Put(ctx, map[string]*subscription{id: nil}); err != nil {
			return err
		}
		s.audit(ctx, caller, wire.WebhookDeleted, hook)
		return nil
	})
}

// change stores what edit makes of a copy of a webhook.
func (s *Service) change(
	ctx context.Context, caller *access.Principal, id string, action wire.Action, edit func(*subscription) error,
) (*subscription, error) {
	if err := caller.Require(access.Admin); err != nil {
		return nil, err
	}
	var next subscription
	err := s.write(ctx, func() error {
		current, err := s.find(caller, id)
		if err != nil {
			return err
		}
		next = *current
		if err := edit(&next); err != nil {
			return err
		}
		return s.hooks.Put(ctx, map[string]*subscription{id: &next})
	})
	if err != nil {
		return nil, err
	}
	s.audit(ctx, caller, action, &next)
	return &next, nil
}

// write makes a change to the latest table, and gives the other nodes time to see it.
func (s *Service) write(ctx context.Context, change func() error) error {
	if err := s.hooks.Refresh(ctx); err != nil {
		return err
	}
	s.editing.Lock()
	err := change()
	s.editing.Unlock()
	if err == nil {
		s.cfg.Registry.AwaitWatchers(ctx)
	}
	return err
}

func (s *Service) apply(hook *subscription, edit wire.WebhookEdit) error {
	// A client may send the URL back as it was shown, without its password.
	if edit.URL != nil && (hook.URL == "" || *edit.URL != hook.parsedURL().Redacted()) {
		hook.URL = strings.TrimSpace(*edit.URL)
		if len(hook.URL) > maxURLBytes {
			return link.Invalidf("url: is longer than the limit of %d bytes", maxURLBytes)
		}
		if err := s.cfg.Sender.CheckURL(hook.URL); err != nil {
			return link.Invalidf("url: %v", err)
		}
		if password, _ := hook.parsedURL().User.Password(); password == "xxxxx" {
			return link.Invalidf("url: has xxxxx where the password was hidden; give the password again")
		}
	}
	if edit.Events == nil {
		return nil
	}
	known := wire.WebhookEvents()
	if len(*edit.Events) == 0 {
		return link.Invalidf("events: give one or more of %s", nameEvents(known))
	}
	for _, event := range *edit.Events {
		if !slices.Contains(known, event) {
			return link.Invalidf("events: %.40q is not one of %s", event, nameEvents(known))
		}
	}
	hook.Events = slices.DeleteFunc(known, func(event wire.WebhookEvent) bool { return !slices.Contains(*edit.Events, event) })
	return nil
}

func nameEvents(events []wire.WebhookEvent) string {
	names := make([]string, len(events))
	for i, event := range events {
		names[i] = string(event)
	}
	return strings.Join(names, ", ")
}

// audit names only the host, since the rest of a URL may be a secret. The change stands either way, and its answer may hold a secret.
func (s *Service) audit(ctx context.Context, caller *access.Principal, action wire.Action, hook *subscription) {
	event := caller.Event(action, hook.ID)
	event.Detail = hook.parsedURL().Host + ": " + nameEvents(hook.Events)
	s.cfg.Audit.Note(ctx, event)
}

func (s *Service) show(hook *subscription) *wire.Webhook {
	shown := hook.Webhook
	shown.URL = hook.parsedURL().Redacted()
	shown.Secret = ""
	for _, old := range hook.OldSecrets {
		if old.Until.After(s.now()) {
			shown.OldSecretsUntil = &old.Until
		}
	}
	return &shown
}

func (s *Service) showWithSecret(hook *subscription) *wire.Webhook {
	shown := s.show(hook)
	shown.Secret = hook.Secret
	return shown
}

func (s *Service) now() time.Time { return s.cfg.Now().UTC().Truncate(time.Millisecond) }

func (h *subscription) parsedURL() *url.URL {
	parsed, _ := url.Parse(h.URL) // it was checked before it was stored
	return parsed
}
