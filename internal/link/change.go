package link

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"ringlet/client/wire"
)

// Change says how a link came to have its content. Each change makes a new version of the link.
type Change struct {
	// Number orders a link's changes. It is the revision that made the change, or [FirstRevision] for the create.
	Number int64
	// ID has the change's time.
	ID     ID
	Action wire.Action
	// By is zero if it was not recorded.
	By wire.Actor
	// Job is zero unless a job made the change.
	Job ID
}

// Name identifies the change among those of all links.
func (c Change) Name() string {
	return strconv.FormatInt(c.Number, 16) + "-" + hex.EncodeToString(c.ID[8:])
}

// Creation returns the change that made the link.
func (r *Record) Creation() Change {
	change := Change{Number: FirstRevision, ID: r.ID, Action: wire.LinkCreated, By: r.CreatedBy, Job: r.CreatedIn}
	if !r.ImportedAt.IsZero() {
		change.ID = NewID(r.ImportedAt, binary.BigEndian.Uint64(r.ID[8:]))
	}
	return change
}

// LastChange returns the change that gave the record its content.
func (r *Record) LastChange() Change {
	switch {
	case !r.Edited:
		return r.Creation()
	case r.changeHoldsAt == r.Revision:
		return r.change
	}
	// The writer kept no history. It has passed on an earlier change's fields, if any, without knowing them.
	change := Change{Number: r.Revision, ID: NewID(time.UnixMilli(r.Revision), r.Token), Action: wire.LinkUpdated}
	if r.Deleted {
		change.Action = wire.LinkDeleted
	}
	return change
}

// SetChange says what gave the record its content. It is called once the revision is set.
func (r *Record) SetChange(change Change) {
	if r.Edited {
		r.change = change
		r.changeHoldsAt = r.Revision
	}
}

// Supersedes reports whether the record is a later version of the same link as old, which may be nil. An erased link has no versions.
func (r *Record) Supersedes(old *Record) bool {
	return old != nil && old.ID == r.ID && !r.Erased && old.LastChange().Number < r.LastChange().Number
}

// ETag differs for each version of each link. That of a mended link is the same before and after it is rewritten.
func (r *Record) ETag() string {
	last := r.LastChange()
	job := r.PendingJob
	if job == (ID{}) && last.Action == wire.LinkUpdated {
		job = last.Job
	}
	if job == (ID{}) {
		return `"` + last.Name() + `"`
	}
	return `"` + hex.EncodeToString(job[8:]) + "-" + hex.EncodeToString(r.ID[8:]) + `"`
}

// Content returns what history shows of the record, or nil if it is deleted.
func (r *Record) Content() *wire.Content {
	if r.Deleted {
		return nil
	}
	content := &wire.Content{
		LongURL: r.LongURL, Title: r.Title, Tags: r.Tags, Ref: r.Ref, Redirect: r.Redirect, Disabled: r.Disabled,
		Workspace: r.Workspace, Settings: r.Wire(), HasPassword: r.Password != "", ImportedClicks: r.ImportedClicks,
	}
	if !r.ExpiresAt.IsZero() {
		content.ExpiresAt = &r.ExpiresAt
	}
	return content
}

// ChangedFields returns the API's names of the fields in which two versions of a link differ.
// It returns nil if either is deleted.
func ChangedFields(a, b *Record) []string {
	if a.Deleted || b.Deleted {
		return nil
	}
	var names []string
	differs := func(name string, same bool) {
		if !same {
			names = append(names, name)
		}
	}
	differs("longUrl", a.LongURL == b.LongURL)
	differs("title", a.Title == b.Title)
	differs("tags", slices.Equal(a.Tags, b.Tags))
	differs("ref", a.Ref == b.Ref)
	differs("expiresAt", a.ExpiresAt.Equal(b.ExpiresAt))
	differs("redirect", a.Redirect == b.Redirect)
	differs("disabled", a.Disabled == b.Disabled)
	differs("workspace", a.Workspace == b.Workspace)
	differs("importedClicks", a.ImportedClicks == b.ImportedClicks)
	differs("clicksUsed", a.LaterClicksUsed == b.LaterClicksUsed)
	for _, setting := range DiffSettings(a.Settings, b.Settings).given {
		names = append(names, setting.Name)
	}
	return names
}

// SameContent reports whether two records of a link are the same version.
func SameContent(a, b *Record) bool {
	return a.Deleted == b.Deleted && a.Erased == b.Erased && ChangedFields(a, b) == nil
}

// ContentHash covers what an edit can set. It is never zero, and stays the same in later releases.
func (r *Record) ContentHash() uint64 {
	content := Record{
		LongURL: r.LongURL, Title: r.Title, Tags: r.Tags, Ref: r.Ref, ExpiresAt: r.ExpiresAt, Redirect: r.Redirect, Disabled: r.Disabled,
		Settings: r.Settings,
	}
	return xxhash.Sum64(content.Append(nil)) | 1
}

// encodeActor writes the kind, ID and name. Only the name may have a space.
func encodeActor(a *wire.Actor) string {
	if a.Kind == "" {
		return ""
	}
	return a.Kind + " " + a.ID + " " + a.Name
}

func decodeActor(text []byte) (a wire.Actor) {
	var rest string
	a.Kind, rest, _ = strings.Cut(string(text), " ")
	a.ID, a.Name, _ = strings.Cut(rest, " ")
	return a
}
