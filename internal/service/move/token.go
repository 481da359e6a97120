package move

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"strings"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// The old nodes show a token in place of a key. Only the old store has it, and the backup carries its hash.
const (
	tokenPrefix = "move."
	tokenLife   = 90 * 24 * time.Hour
)

func newToken(move string) string { return tokenPrefix + move + "." + rand.Text() }

func hashToken(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// IsToken tells a move's token from a key.
func IsToken(secret string) bool { return strings.HasPrefix(secret, tokenPrefix) }

// Authenticate returns a principal that may load clicks and do nothing else, if a token is that of a move to this server.
func (s *Service) Authenticate(token string) (*access.Principal, error) {
	move, _, _ := strings.Cut(strings.TrimPrefix(token, tokenPrefix), ".")
	mark := s.marks.All()[move]
	if mark == nil || subtle.ConstantTimeCompare(mark.TokenHash, hashToken(token)) != 1 {
		return nil, link.Errorf(link.ErrForbidden, notRestored)
	}
	if s.cfg.Now().Sub(mark.At) > tokenLife {
		return nil, link.Errorf(link.ErrForbidden, `the move began over 90 days ago; load its clicks with "ringlet move load"`)
	}
	return &access.Principal{ID: "move", Name: "move " + move, Workspace: access.DefaultWorkspace, Scopes: access.LoadClicks}, nil
}
