package link

import (
	"crypto/sha256"
	"slices"
)

// A link's history holds the refs and tags that it once had. An erasure must find it by those too, so the record keeps their hashes.

// maxFormer bounds the index entries that a link's past costs.
const maxFormer = 64

func formerValue(kind TermKind, value string) string {
	sum := sha256.Sum256([]byte(string(kind) + value))
	return string(sum[:12])
}

// FormerTerm returns the term of a workspace's links that have lost a ref or a tag, deleted ones too.
func FormerTerm(workspace string, kind TermKind, value string) Term {
	return NewTerm(workspace, byFormer, formerValue(kind, value))
}

// MendedEarlyTerm returns the term of a workspace's links that got a mend from another write than its job's.
func MendedEarlyTerm(workspace string, job ID) Term {
	return FormerTerm(workspace, byMend, job.String())
}

// MendedEarly reports whether the link is listed under a job's [MendedEarlyTerm].
func (r *Record) MendedEarly(job ID) bool {
	return slices.Contains(r.Former, formerValue(byMend, job.String()))
}

// NoteMendedEarly lists the link under a job's [MendedEarlyTerm].
func (r *Record) NoteMendedEarly(job ID) {
	r.Former = append(r.Former, formerValue(byMend, job.String()))
}

// LostTag reports whether an earlier version of the link had a tag that a later one did not.
func (r *Record) LostTag(tag string) bool { return slices.Contains(r.Former, formerValue(ByTag, tag)) }

// FormerAfter returns the Former of the version that follows r.
func (r *Record) FormerAfter(next *Record) []string {
	former := slices.Clone(r.Former)
	add := func(kind TermKind, value string) {
		if hash := formerValue(kind, value); !slices.Contains(former, hash) {
			former = append(former, hash)
		}
	}
	for _, tag := range r.Tags {
		if !slices.Contains(next.Tags, tag) {
			add(ByTag, tag)
		}
	}
	if r.Ref != "" && r.Ref != next.Ref {
		add(ByRef, r.Ref)
	}
	return former[max(len(former)-maxFormer, 0):]
}
