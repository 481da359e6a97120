package upload

import (
	"context"
	"slices"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// A campaign's uploads and imports take turns, so that each sees the links of the last.

// lockOf returns the name of a campaign's lock. No tag has a line break, so it holds up no mend.
func lockOf(tag string) string { return "upload\n" + tag }

// Lock gives a client that imports a file the turn of some tags, or renews it. After a failure the client may have some of them.
func (s *Service) Lock(ctx context.Context, caller *access.Principal, tags []string, client string) error {
	return eachTag(caller, tags, func(tag string) error { return s.cfg.Jobs.Lock(ctx, caller, lockOf(tag), tag, client) })
}

// Unlock ends a client's turn.
func (s *Service) Unlock(ctx context.Context, caller *access.Principal, tags []string, client string) error {
	return eachTag(caller, tags, func(tag string) error { return s.cfg.Jobs.Unlock(ctx, caller, lockOf(tag), client) })
}

// eachTag goes through tags in one order, so that no two clients wait for each other.
func eachTag(caller *access.Principal, tags []string, do func(tag string) error) error {
	if err := caller.Require(access.Write); err != nil {
		return err
	}
	tags, err := link.CleanTags(tags)
	if err != nil {
		return err
	}
	for _, tag := range slices.Sorted(slices.Values(tags)) {
		if err := do(tag); err != nil {
			return err
		}
	}
	return nil
}
