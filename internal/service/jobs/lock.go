package jobs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// A lock is a row that names its last holder. A job holds it until the job ends, and a client until the row expires.

const (
	// clientLockFor is how long a client keeps a lock without asking again.
	clientLockFor = 10 * time.Second
	// clientMark begins the name of a holder that is a client, and nobody is a name that no holder has.
	clientMark, nobody = "client ", "nobody"
)

// holding is what a job or a client asks of a lock.
type holding struct {
	list, holder, tag string
	until             time.Time
	// refusal is the kind of error if another has the lock, and advice ends its message.
	refusal error
	advice  string
}

func lockList(workspace, lock string) string { return "lock " + workspace + " " + lock }

func (j *job) holding() holding {
	h := holding{list: lockList(j.Workspace, j.Lock), holder: j.ID, tag: j.Tag, until: j.KeptUntil, refusal: link.ErrUnavailable}
	if !j.Queue {
		h.refusal = link.ErrConflict
		h.advice = "; wait for that, or cancel it"
	}
	return h
}

// Lock gives a client the [Request.Lock] of a tag for a few seconds, or fails with [link.ErrConflict]. The client names itself.
func (s *Service) Lock(ctx context.Context, caller *access.Principal, lock, tag, client string) error {
	if err := caller.Require(access.Write); err != nil {
		return err
	}
	return s.take(ctx, holding{
		list: lockList(caller.Workspace, lock), holder: clientMark + client, tag: tag,
		until: s.cfg.Now().Add(clientLockFor), refusal: link.ErrConflict,
	})
}

// Unlock frees a lock, if the client has it.
func (s *Service) Unlock(ctx context.Context, caller *access.Principal, lock, client string) error {
	if err := caller.Require(access.Write); err != nil {
		return err
	}
	free := Row{List: lockList(caller.Workspace, lock), Value: []byte(nobody)}
	err := s.cfg.Rows.SwapJobRow(ctx, []byte(clientMark+client), free, s.cfg.Now().Add(clientLockFor))
	if errors.Is(err, link.ErrConflict) {
		return nil
	}
	return err
}

// lock takes a job's lock, if it has one.
func (s *Service) lock(ctx context.Context, j *job) error {
	if j.Lock == "" {
		return nil
	}
	return s.take(ctx, j.holding())
}

func isClient(holder string) bool { return strings.HasPrefix(holder, clientMark) }

// take takes a lock, or renews a client's.
func (s *Service) take(ctx context.Context, h holding) error {
	for {
		last, err := s.readLock(ctx, h)
		if err != nil || string(last) == h.holder && !isClient(h.holder) {
			return err
		}
		err = s.cfg.Rows.SwapJobRow(ctx, last, Row{List: h.list, Value: []byte(h.holder)}, h.until)
		if !errors.Is(err, link.ErrConflict) {
			return err
		}
	}
}

// readLock returns a lock's last holder. It fails if that is another, who still has it.
func (s *Service) readLock(ctx context.Context, h holding) ([]byte, error) {
	last, err := s.cfg.Rows.JobRow(ctx, h.list, "")
	if err != nil || last == nil || string(last) == h.holder {
		return last, err
	}
	if isClient(string(last)) {
		return nil, h.busy(`a run of "ringlet import"`)
	}
	other, err := s.load(ctx, string(last))
	if errors.Is(err, link.ErrNotFound) || err == nil && !other.running() {
		return last, nil
	}
	if err != nil {
		return nil, err
	}
	return nil, h.busy(fmt.Sprintf("the %s job %s", other.Kind, other.ID))
}

func (h holding) busy(with string) error {
	return link.Errorf(h.refusal, "the tag %q is busy with %s%s", h.tag, with, h.advice)
}
