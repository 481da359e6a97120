package webhooks

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

const (
	// DefaultOverlap is how long a secret goes on signing after it was replaced.
	DefaultOverlap = 24 * time.Hour
	maxOverlap     = 30 * 24 * time.Hour
	// maxOldSecrets bounds the header of signatures.
	maxOldSecrets = 5
)

type oldSecret struct {
	Secret string    `json:"secret"`
	Until  time.Time `json:"until"`
}

// Rotate gives a webhook a new secret. The earlier ones go on signing for no longer than overlap.
func (s *Service) Rotate(ctx context.Context, caller *access.Principal, id string, overlap time.Duration) (*wire.Webhook, error) {
	hook, err := s.change(ctx, caller, id, wire.WebhookRotated, func(hook *subscription) error {
		if overlap < 0 || overlap > maxOverlap {
			return link.Invalidf("overlap: must be from 0s to 30d")
		}
		now := s.now()
		until := now.Add(overlap)
		// A caller who did not get the answer rotates again, while the receiver still has the secret before the last.
		var kept []oldSecret
		for _, old := range append(slices.Clone(hook.OldSecrets), oldSecret{hook.Secret, until}) {
			if old.Until.After(until) {
				old.Until = until
			}
			if old.Until.After(now) {
				kept = append(kept, old)
			}
		}
		if len(kept) > maxOldSecrets {
			return link.Errorf(link.ErrConflict, "%d earlier secrets still sign; wait until one ends, or end them all with an overlap of 0s",
				maxOldSecrets)
		}
		hook.OldSecrets = kept
		hook.Secret = newSecret()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.showWithSecret(hook), nil
}

// secrets returns those that sign now.
func (h *subscription) secrets(now time.Time) []string {
	secrets := []string{h.Secret}
	for _, old := range h.OldSecrets {
		if old.Until.After(now) {
			secrets = append(secrets, old.Secret)
		}
	}
	return secrets
}

// newSecret has the form that Standard Webhooks' libraries read.
func newSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}
