package access

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/registry"
)

// SessionLife is how long a browser stays signed in with a key.
const SessionLife = 7 * 24 * time.Hour

// maxSignOuts bounds what one key or person can make every node hold.
const maxSignOuts = 1000

// maxNotedSignIns of one key in an hour go into the audit log, on each node.
const maxNotedSignIns = 100

// Sessions issues the tokens that stand for a key or a person in a browser. A token
// is signed rather than stored, so every node of every region knows it at once.
// Only those that were signed out are stored, without their signatures.
//
// A copy of the store is not enough to make one. Each API key has a key pair that signs its sessions: the
// private half follows from the API key and is never kept. People's sessions need a secret from the settings.
type Sessions struct {
	guard   *Guard
	signers *registry.Table[ed25519.PublicKey]
	ended   *registry.Table[struct{}]
	// personSigner is nil if there is no company sign-in.
	personSigner []byte
}

// Session is a browser's sign-in.
type Session struct {
	Who *Principal
	End time.Time
	// name is that of its sign-out.
	name string
}

func newSession(who *Principal, end, name string) *Session {
	seconds, _ := strconv.ParseInt(end, 10, 64) // zero has passed
	return &Session{Who: who, End: time.Unix(seconds, 0).UTC(), name: who.ID + "." + name}
}

// OpenSessions takes a secret of the company sign-in, which the store does not have. It is empty if there is no such sign-in.
func OpenSessions(ctx context.Context, guard *Guard, signInSecret string) (s *Sessions, err error) {
	s = &Sessions{guard: guard}
	if signInSecret != "" {
		s.personSigner = sign(guard.cfg.Salt, "ringlet person signer "+signInSecret)
	}
	if s.signers, err = registry.Open(ctx, guard.cfg.Store, "signers", registry.Options[ed25519.PublicKey]{}); err != nil {
		return nil, err
	}
	s.ended, err = registry.Open(ctx, guard.cfg.Store, "sign-outs", registry.Options[struct{}]{Now: guard.cfg.Now})
	return s, err
}

// Prepare makes the one write that a key's first sign-in would need, so that
// the key can sign in while the store is down.
func (s *Sessions) Prepare(ctx context.Context, secret string) error {
	key, err := s.guard.Authenticate(secret)
	if err != nil || !key.Has(SignedIn) {
		return err
	}
	_, err = s.publishSigner(ctx, key, secret)
	return err
}

// Begin returns a token: the key's ID, the session's end and name, and a signature.
// The caller has authenticated secret as key.
func (s *Sessions) Begin(ctx context.Context, key *Key, secret string) (string, error) {
	if err := key.Require(SignedIn); err != nil {
		return "", err
	}
	wrote, err := s.publishSigner(ctx, key, secret)
	if err != nil {
		return "", err
	}
	if wrote {
		s.guard.cfg.Store.AwaitWatchers(ctx) // the browser's next request may go to another node
	}
	now := s.guard.now()
	s.guard.uses.note(key.ID, now)
	if s.guard.repeats.count(key.Event(wire.SignedIn, ""), now) <= maxNotedSignIns {
		s.note(ctx, &key.Principal, wire.SignedIn)
	}
	claims := key.ID + "." + strconv.FormatInt(now.Add(SessionLife).Unix(), 10) + "." + rand.Text()
	signature := ed25519.Sign(s.signer(secret), []byte(claims))
	return claims + "." + base64.RawURLEncoding.EncodeToString(signature), nil
}

// note records a sign-in or a sign-out in each of somebody's workspaces.
func (s *Sessions) note(ctx context.Context, who *Principal, action wire.Action) {
	event := who.ServerEvent(action, who.Name)
	workspaces := who.OwnWorkspaces()
	if len(workspaces) == 0 {
		event.Detail = "a member of no workspace"
	} else {
		event.Workspace = workspaces[0]
	}
	s.guard.cfg.Audit.Note(ctx, event, workspaces...)
}

// Resume returns the session behind a token, or nil if it is not in force.
func (s *Sessions) Resume(token string) *Session {
	open := s.openKey
	if strings.HasPrefix(token, personToken) {
		open = s.openPerson
	}
	session := open(token)
	if session == nil || !s.guard.cfg.Now().Before(session.End) || s.ended.All()[session.name] != nil {
		return nil
	}
	return session
}

func (s *Sessions) openKey(token string) *Session {
	claims, signature := cutSignature(token)
	fields := strings.Split(claims, ".")
	key := s.guard.byID(fields[0])
	if len(fields) != 3 || key == nil || key.State(s.guard.cfg.Now()) != wire.KeyIsActive || !s.verify(key, claims, signature) {
		return nil
	}
	session := newSession(&key.Principal, fields[1], fields[2])
	if !key.ExpiresAt.IsZero() && key.ExpiresAt.Before(session.End) {
		session.End = key.ExpiresAt
	}
	return session
}

// cutSignature returns a nil signature if a token has none.
func cutSignature(token string) (claims string, signature []byte) {
	dot := strings.LastIndexByte(token, '.')
	signature, err := base64.RawURLEncoding.DecodeString(token[dot+1:])
	if dot < 0 || err != nil {
		return "", nil
	}
	return token[:dot], signature
}

// End makes a token worthless, also to whoever has copied it.
func (s *Sessions) End(ctx context.Context, token string) error {
	session := s.Resume(token)
	if session == nil {
		return nil
	}
	s.ended.DropLapsed()
	signOuts := 0
	for other := range s.ended.All() {
		if strings.HasPrefix(other, session.Who.ID) {
			signOuts++
		}
	}
	if signOuts >= maxSignOuts {
		return link.Errorf(link.ErrForbidden, "this browser is signed out, but there have been too many sign-outs "+
			"for a copy of its cookie to be ended too; revoke the key or the membership if that matters")
	}
	// This outlasts any session, also if its key is extended. The extra day allows for nodes whose clocks are slow.
	until := s.guard.cfg.Now().Add(SessionLife + 24*time.Hour)
	if err := s.ended.PutUntil(ctx, map[string]*struct{}{session.name: {}}, until); err != nil {
		return err
	}
	s.note(ctx, session.Who, wire.SignedOut)
	return nil
}

// signerName is the key's hash and not its ID, so that replacing the admin key ends its sessions.
func signerName(key *Key) string { return hex.EncodeToString(key.Hash) }

// signer is salted, so that whoever has only a cookie cannot test guesses at the API key.
func (s *Sessions) signer(secret string) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(sign(s.guard.cfg.Salt, "ringlet session signer "+secret))
}

// publishSigner stores a signer's public half unless it is there, and reports whether it had to.
func (s *Sessions) publishSigner(ctx context.Context, key *Key, secret string) (bool, error) {
	public := s.signer(secret).Public().(ed25519.PublicKey)
	stored := s.signers.All()[signerName(key)]
	if stored != nil && stored.Equal(public) {
		return false, nil
	}
	return true, s.signers.Put(ctx, map[string]*ed25519.PublicKey{signerName(key): &public})
}

func (s *Sessions) verify(key *Key, message string, signature []byte) bool {
	public := s.signers.All()[signerName(key)]
	return public != nil && len(*public) == ed25519.PublicKeySize && ed25519.Verify(*public, []byte(message), signature)
}
