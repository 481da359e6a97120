package access

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"strconv"
	"strings"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/registry"
)

// SessionLife is how long a browser stays signed in.
const SessionLife = 7 * 24 * time.Hour

// maxSignOuts bounds what one key can make every node hold.
const maxSignOuts = 1000

// Sessions issues the tokens that stand for a key in a browser. A token is
// signed rather than stored, so every node of every region knows it at once.
// Only those that were signed out are stored.
type Sessions struct {
	guard  *Guard
	secret []byte
	ended  *registry.Table[struct{}]
}

// OpenSessions takes a secret that all nodes share, and that no caller knows.
func OpenSessions(ctx context.Context, store registry.Store, guard *Guard, secret []byte) (s *Sessions, err error) {
	s = &Sessions{guard: guard, secret: secret}
	s.ended, err = registry.Open(ctx, store, "sign-outs", registry.Options[struct{}]{Now: guard.now})
	return s, err
}

// sign covers the key's hash, so that replacing the admin key ends its sessions.
func (s *Sessions) sign(key *Key, claims string) string {
	mac := hmac.New(sha256.New, s.secret)
	mac.Write([]byte("ringlet session " + claims))
	mac.Write(key.Hash)
	return claims + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// Begin returns a token: the key's ID, the session's end and name, and a signature.
func (s *Sessions) Begin(key *Key) string {
	return s.sign(key, key.ID+"."+strconv.FormatInt(s.guard.now().Add(SessionLife).Unix(), 10)+"."+rand.Text())
}

// Resume returns the key behind a token, or nil if the session is not in force.
func (s *Sessions) Resume(token string) *Key {
	key, _, _ := s.open(token)
	return key
}

func (s *Sessions) open(token string) (key *Key, name string, end time.Time) {
	parts := strings.Split(token, ".")
	if len(parts) != 4 {
		return nil, "", end
	}
	seconds, _ := strconv.ParseInt(parts[1], 10, 64) // zero has passed
	key, name, end = s.guard.byID(parts[0]), parts[0]+"."+parts[2], time.Unix(seconds, 0)
	if key == nil || !key.RevokedAt.IsZero() || !s.guard.now().Before(end) || s.ended.All()[name] != nil ||
		!hmac.Equal([]byte(token), []byte(s.sign(key, strings.Join(parts[:3], ".")))) {
		return nil, "", end
	}
	return key, name, end
}

// End makes a token worthless, also to whoever has copied it.
func (s *Sessions) End(ctx context.Context, token string) error {
	key, name, end := s.open(token)
	if key == nil {
		return nil
	}
	s.ended.DropLapsed()
	signOuts := 0
	for other := range s.ended.All() {
		if strings.HasPrefix(other, key.ID) {
			signOuts++
		}
	}
	if signOuts >= maxSignOuts {
		return link.Errorf(link.ErrForbidden, "this browser is signed out, but the key has had too many sign-outs for a copy of its cookie to be ended too; revoke the key if that matters")
	}
	// The extra day allows for nodes whose clocks are slow.
	return s.ended.PutUntil(ctx, map[string]*struct{}{name: {}}, end.Add(24*time.Hour))
}
