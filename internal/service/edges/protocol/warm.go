package protocol

import (
	"google.golang.org/protobuf/encoding/protowire"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// DocumentWarm is a list of [WarmOrder].
const DocumentWarm = "warm"

// Campaign is the links of a workspace that have a tag.
type Campaign struct {
	Workspace string `json:"workspace"`
	Tag       string `json:"tag"`
}

// WarmOrder has every edge hold a campaign's links. Its ID changes when they are to be loaded anew.
type WarmOrder struct {
	ID uint64 `json:"id"`
	Campaign
}

// PathWarm takes a [WarmRequest], and answers a [WarmAnswer].
const PathWarm = Prefix + "warm"

// WarmRequest asks for a page of a campaign that has an order.
type WarmRequest struct {
	Campaign
	// Below is zero for the first page.
	Below link.ID `json:"below"`
}

// WarmAnswer has up to [MaxLinks] links, newest first.
type WarmAnswer struct {
	LinksAnswer
	// Next is zero on the last page.
	Next link.ID `json:"next"`
}

// WarmProgress says how far an edge is with an order.
type WarmProgress struct {
	Order  uint64
	State  wire.WarmState
	Loaded int
}

// Append packs the progress for [Report.Warm].
func (p WarmProgress) Append(b []byte) []byte {
	b = protowire.AppendFixed64(b, p.Order)
	b = protowire.AppendString(b, string(p.State))
	return protowire.AppendVarint(b, uint64(p.Loaded))
}

// WarmProgress returns what the report says of an order.
func (r *Report) WarmProgress(order uint64) WarmProgress {
	for b := r.Warm; len(b) > 8; {
		id, _ := protowire.ConsumeFixed64(b)
		state, stateSize := protowire.ConsumeString(b[8:])
		loaded, loadedSize := protowire.ConsumeVarint(b[8+max(stateSize, 0):])
		if stateSize < 0 || loadedSize < 0 {
			break
		}
		if id == order {
			return WarmProgress{Order: id, State: wire.WarmState(state), Loaded: int(loaded)}
		}
		b = b[8+stateSize+loadedSize:]
	}
	return WarmProgress{Order: order, State: wire.WarmWaiting}
}
