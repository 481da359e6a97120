package cassandra

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gocql/gocql"

	"ringlet/idgen"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/links"
)

// cutOffTimeout bounds a read in a region that has not been answering.
const cutOffTimeout = 700 * time.Millisecond

// Get implements [links.Links]. On a local miss it asks the region where the
// link may be, and fails with [link.ErrUnavailable] if that one is cut off.
func (s *Store) Get(ctx context.Context, key link.Key) (link.Record, error) {
	record, err := readRecord(ctx, s.session(), key, gocql.LocalQuorum)
	if !errors.Is(err, link.ErrNotFound) {
		return record, err
	}
	if home := s.home(key.Code); home != nil {
		record, err = s.readIn(ctx, home, key)
		if !errors.Is(err, link.ErrNotFound) || home.filled.Load() {
			return record, err
		}
	}
	if !s.local.filled.Load() {
		if source := s.filledRegion(); source != nil {
			return s.readIn(ctx, source, key)
		}
	}
	return link.Record{}, link.ErrNotFound
}

// Probe implements [links.Links].
func (s *Store) Probe(ctx context.Context, key link.Key) (link.Record, error) { return s.Get(ctx, key) }

func readRecord(ctx context.Context, s *session, key link.Key, level gocql.Consistency) (link.Record, error) {
	var stored []byte
	st := cql("SELECT record FROM links WHERE domain = ? AND code = ?", int32(key.Domain), key.Code)
	_, err := s.one(ctx, st.at(level), &stored)
	return link.DecodeRow(key, stored, err)
}

func (s *Store) readIn(ctx context.Context, r *region, key link.Key) (link.Record, error) {
	s.homeReads.Add(1)
	if !r.connected() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, cutOffTimeout)
		defer cancel()
	}
	if session := r.session(); session != nil {
		record, err := readRecord(ctx, session, key, gocql.LocalQuorum)
		if err == nil || errors.Is(err, link.ErrNotFound) || errors.Is(err, admission.ErrOverloaded) {
			return record, err
		}
	}
	return link.Record{}, link.Errorf(link.ErrUnavailable,
		"%q may be a link of the region %s, which does not answer; try again later", key.Code, r.Name)
}

// home returns the other region that may have minted a code, if any. Nearly all
// of a scanner's guesses have none, and so cost one local read.
func (s *Store) home(code string) *region {
	_, r := s.minter(code, *s.others.Load())
	return r
}

// Minted returns what a code holds and the region that may have minted it.
func (s *Store) Minted(code string) (id idgen.ID, region string, ok bool) {
	id, r := s.minter(code, s.regions())
	if r == nil {
		return idgen.ID{}, "", false
	}
	return id, r.Name, true
}

func (s *Store) minter(code string, among []*region) (idgen.ID, *region) {
	if len(among) == 0 {
		return idgen.ID{}, nil
	}
	id, ok := s.codec.Decode(code)
	i := slices.IndexFunc(among, func(r *region) bool { return r.number == id.Datacenter })
	if !ok || i < 0 || !among[i].info.Load().reach.Plausible(id, s.now()) {
		return id, nil
	}
	return id, among[i]
}

// filledRegion returns another region that has every old link, a connected one if it can.
func (s *Store) filledRegion() (found *region) {
	for _, r := range *s.others.Load() {
		if r.filled.Load() && (found == nil || r.connected()) {
			found = r
		}
	}
	return found
}

// allRegions reads a quorum in every region. A link is acknowledged once a quorum
// of its own region has it, so this sees every link, replicated or not.
// Cassandra also repairs the replicas that such a read finds behind.
type allRegions struct{ store *Store }

// AllRegions implements [links.Regional].
func (s *Store) AllRegions() links.Source { return allRegions{s} }

// HasOtherRegions implements [links.Regional].
func (s *Store) HasOtherRegions() bool { return len(*s.others.Load()) > 0 }

// level returns the consistency to read at. It fails at once if a region is known to be cut off. what is what could be missed.
func (a allRegions) level(what string) (gocql.Consistency, error) {
	others := *a.store.others.Load()
	if len(others) == 0 {
		// It asks the same replicas, but Cassandra tries another if one is slow.
		return gocql.LocalQuorum, nil
	}
	for _, r := range others {
		if !r.connected() {
			return 0, link.Errorf(link.ErrUnavailable,
				"the region %s does not answer, so %s made there could be missed; try again later", r.Name, what)
		}
	}
	return gocql.EachQuorum, nil
}

// explain turns the failure of a read in every region into a message for the caller.
func (a allRegions) explain(level gocql.Consistency, what string, err error) error {
	_, refused := errors.AsType[gocql.RequestError](err)
	if level == gocql.EachQuorum && (refused || errors.Is(err, context.DeadlineExceeded)) {
		a.store.logger.Debug("cannot read in every region", "err", err)
		return link.Errorf(link.ErrUnavailable, "not every region's store answers, so %s could be missed; try again later", what)
	}
	return err
}

func (a allRegions) Get(ctx context.Context, key link.Key) (link.Record, error) {
	level, err := a.level("links")
	if err != nil {
		return link.Record{}, err
	}
	record, err := readRecord(ctx, a.store.session(), key, level)
	return record, a.explain(level, "links", err)
}

func (a allRegions) Postings(ctx context.Context, term link.Term, below link.ID, limit int) ([]link.Posting, error) {
	level, err := a.level("links")
	if err != nil {
		return nil, err
	}
	postings, err := a.store.postingsAt(ctx, level, term, below, limit)
	return postings, a.explain(level, "links", err)
}
