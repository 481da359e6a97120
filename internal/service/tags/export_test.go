package tags

import "context"

// Prune lets the tests, which are outside the package because the store imports it, do the background work at once.
func (s *Service) Prune(ctx context.Context) { s.pruneCluttered(ctx) }
