package links

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/passwords"
)

// Hashing is slow, so it comes after the caller's scope is checked, and before any lock or swap.

// hashTimeout leaves an API call the time to store its links.
const hashTimeout = 20 * time.Second

var errHashingBusy = link.Limited(5*time.Second,
	"password: this node has too many to hash just now, so this one was not stored; try again shortly, or send fewer at once")

// hashEdit replaces an edit's new password, if it has one, with its hash.
func (s *Service) hashEdit(ctx context.Context, caller *access.Principal, edit *link.SettingsEdit) error {
	password, given := edit.NewPassword()
	if !given {
		return nil
	}
	if err := caller.Require(access.Write); err != nil {
		return err
	}
	hashes, err := s.hashAll(ctx, []string{password}, rand.Text())
	if err != nil {
		return err
	}
	edit.SetPasswordHash(hashes[password])
	return nil
}

// hashRequests returns the requests with hashes in place of their passwords, and a retry that covers those hashes.
// Under an idempotency key the salts come from the key, so that every attempt, on any node, makes the same records.
func (s *Service) hashRequests(ctx context.Context, workspace string, reqs []Request, retry *Idempotency) ([]Request, *Idempotency, error) {
	different, err := differentPasswords(reqs)
	if err != nil || len(different) == 0 {
		return reqs, retry, err
	}
	seed := rand.Text()
	if retry != nil {
		seed = fmt.Sprintf("%x", claimName(workspace, retry.Key))
	}
	hashes, err := s.hashAll(ctx, different, seed)
	if err != nil {
		return nil, nil, err
	}
	reqs = withHashes(reqs, func(password string) string { return hashes[password] })
	if retry != nil {
		retry = retry.covering(reqs)
	}
	return reqs, retry, nil
}

// differentPasswords returns the requests' passwords, each once, or refuses more than can be hashed in time.
func differentPasswords(reqs []Request) (different []string, err error) {
	for i := range reqs {
		if password, given := reqs[i].Settings.NewPassword(); given && !slices.Contains(different, password) {
			different = append(different, password)
		}
		if len(different) > wire.MaxPasswords {
			return nil, link.Errorf(link.ErrTooLarge,
				"links: there are more than the limit of %d different passwords, and each is slow to hash; split the batch", wire.MaxPasswords)
		}
	}
	return different, nil
}

// hashAll returns the hash of each password. Each has a salt of its own, made of the seed and its position.
func (s *Service) hashAll(ctx context.Context, different []string, seed string) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, hashTimeout)
	defer cancel()
	hashes := map[string]string{}
	for i, password := range different {
		salt := sha256.Sum256(fmt.Appendf(nil, "%s %d", seed, i))
		hash, err := s.cfg.Passwords.Hash(ctx, password, passwords.Salt(salt[:]))
		if err != nil {
			return nil, errHashingBusy
		}
		hashes[password] = hash
	}
	return hashes, nil
}

// withHashes returns a copy of the requests in which each password is replaced.
func withHashes(reqs []Request, hash func(password string) string) []Request {
	reqs = slices.Clone(reqs)
	for i := range reqs {
		if password, given := reqs[i].Settings.NewPassword(); given {
			reqs[i].Settings.SetPasswordHash(hash(password))
		}
	}
	return reqs
}

// covering adds the requests' slow hashes to the hash of their body. That leaves passwords out,
// since it is stored, and so fast that guesses could be tried against it.
func (retry Idempotency) covering(reqs []Request) *Idempotency {
	text := slices.Clone(retry.BodyHash[:])
	for i := range reqs {
		text = fmt.Appendln(text, reqs[i].Settings.Values.Password)
	}
	retry.BodyHash = sha256.Sum256(text)
	if reqs[0].Imported != nil {
		// An import's key stands for its rows, so rows with other passwords have another.
		retry.Key += " " + hex.EncodeToString(retry.BodyHash[:])
	}
	return &retry
}

// newImportBatch checks an import's rows without hashing: that is left to the creates, which a dry run never comes to.
func (s *Service) newImportBatch(ctx context.Context, caller *access.Principal, rows []Request) (*batch, error) {
	if _, err := differentPasswords(rows); err != nil {
		return nil, err
	}
	b := s.newBatch(ctx, caller, withHashes(rows, func(string) string { return "never stored" }), nil)
	b.requests = rows
	return b, nil
}
