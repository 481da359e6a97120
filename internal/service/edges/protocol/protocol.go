// Package protocol has what an edge and its origin say to each other: JSON, on the origin's public port, with the edge's key.
//
// Each call stands alone, so a load balancer may send it to any node.
package protocol

import (
	"github.com/go-json-experiment/json/jsontext"

	"ringlet/internal/service/changes/tail"
)

// Prefix begins the path of every call, and all are POSTs. Its number changes only when earlier edges must be refused.
const Prefix = "/-/edge/v1/"

// HeaderName has the edge's name, in everything that it sends to an origin.
const HeaderName = "X-Ringlet-Edge"

// MaxRequestBytes bounds the body of a call.
const MaxRequestBytes = 16 << 20

// PathStatus takes nothing, and answers a [Status].
const PathStatus = Prefix + "status"

// Status is what an origin says of itself.
type Status struct {
	Region string `json:"region"`
	// RegionID is the same only for nodes that recognise each other's batches of clicks.
	RegionID string `json:"regionId"`
	// DeploymentID is the same for all regions of a cluster, and for a server that was restored from its backup.
	DeploymentID string `json:"deploymentId"`
	// Streams says that the origin wants an event for each click.
	Streams bool `json:"streams,omitzero"`
	// StreamsOnly, unless it is empty, has the only workspaces of which it wants them.
	StreamsOnly []string `json:"streamsOnly,omitzero"`
	// Problem is why the region fails its health check, if it does.
	Problem  string `json:"problem,omitzero"`
	ReadOnly bool   `json:"readOnly,omitzero"`
}

// PathSync takes a [SyncRequest], and answers a [SyncAnswer].
const PathSync = Prefix + "sync"

// SyncRequest asks what has changed.
type SyncRequest struct {
	Cursor tail.Cursor `json:"cursor"`
	// Have names the documents that the edge wants, each with the digest of its copy, or "".
	Have   map[string]string `json:"have"`
	Report Report            `json:"report"`
}

// SyncAnswer brings an edge up to date.
type SyncAnswer struct {
	Cursor tail.Cursor `json:"cursor"`
	// Lost says that the node cannot list all changes since the request's cursor. Otherwise Changes has them, as [AppendChange] does.
	Lost    bool   `json:"lost,omitzero"`
	Changes []byte `json:"changes,omitzero"`
	// Documents are those that differ from the edge's copies. One that this origin does not offer is left out.
	Documents map[string]Document `json:"documents,omitempty"`
}

// Document is something that an edge holds whole. Equal values have the same digest on every node.
type Document struct {
	Digest string         `json:"digest"`
	Value  jsontext.Value `json:"value"`
}

// PathLinks takes a [LinksRequest], and answers a [LinksAnswer].
const PathLinks = Prefix + "links"

// MaxLinks bounds the links of one call.
const MaxLinks = 500

// LinksRequest asks for links by their keys, as [link.Key.Append] writes them.
type LinksRequest struct {
	Keys [][]byte `json:"keys"`
	// Visit says that there is one key, and that a visitor waits for it.
	Visit bool `json:"visit,omitzero"`
}

// LinksAnswer has the links that were found.
type LinksAnswer struct {
	Links []Link `json:"links"`
	// Cursor covers the changes that the links have. The edge must hear of all later ones, even if it has before.
	Cursor tail.Cursor `json:"cursor"`
	// These are for a visit that found no link. Alias is the code of the one that differs only in letter case, if any.
	Alias      string `json:"alias,omitzero"`
	SiteDigest string `json:"siteDigest,omitzero"`
}

// Link is a key and a [link.ForEdge], in their stored forms.
type Link struct {
	Key    []byte `json:"key"`
	Record []byte `json:"record"`
}
