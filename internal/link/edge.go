package link

import "ringlet/client/wire"

// ForEdge returns all that an edge is told of a link: what its redirect and the counting of its clicks need.
// The record's [Record.MendMark] is mark. Of a link with a password or a click limit it says only that there is a guard.
func ForEdge(target *Target, label *Label, mark int64) Record {
	var r Record
	if target.Guarded() {
		r.MaxClicks = 1
	} else {
		r = target.Record()
		r.Ref = label.Ref
		// A CDN in front of an edge could be purged, and filled again, before the edge has heard of a change.
		r.CDNTTL = 0
	}
	r.Key = label.Key
	r.ID = label.ID
	r.Revision = label.Revision
	r.Workspace = label.Workspace
	r.Tags = label.Tags
	r.PurgeAt = FromMillis(label.PurgeAt)
	r.AfterMend = mark
	r.CreatedBy = wire.Actor{Kind: "origin"} // the mark of a record without an author goes by its time
	return r
}
