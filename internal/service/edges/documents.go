package edges

import (
	"crypto/sha256"
	"encoding/hex"
	"sync"

	"github.com/go-json-experiment/json"

	"ringlet/internal/link"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/edges/protocol"
)

// document is encoded once for each of its versions.
type document struct {
	version, value func() any

	mu             sync.Mutex
	encodedVersion any
	encoded        protocol.Document
}

// offer adds a document, before any edge is served. version returns something comparable that changes after the value does.
func (s *Service) offer(name string, version, value func() any) {
	s.documents[name] = &document{version: version, value: value}
}

func (d *document) current() (protocol.Document, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	version := d.version()
	if version == d.encodedVersion {
		return d.encoded, nil
	}
	text, err := json.Marshal(d.value(), json.Deterministic(true))
	if err != nil {
		return protocol.Document{}, err
	}
	digest := sha256.Sum256(text)
	d.encoded = protocol.Document{Digest: hex.EncodeToString(digest[:12]), Value: text}
	d.encodedVersion = version
	return d.encoded, nil
}

func (s *Service) site() any {
	hosts := s.cfg.Domains.Hosts()
	site := protocol.Site{ByHost: map[string]protocol.Domain{}, AppFiles: map[link.DomainID]protocol.AppFiles{}}
	show := func(d *domains.Domain) protocol.Domain {
		site.AppFiles[d.ID] = protocol.AppFiles{Apple: d.AppleAppSiteAssociation, Android: d.AssetLinks}
		return protocol.Domain{
			ID: d.ID, Name: d.Name, RootURL: d.RootURL, NotFoundURL: d.NotFoundURL, NotFoundMessage: d.NotFoundMessage, Removed: d.Removed,
		}
	}
	site.Default = show(hosts.Default)
	for host, d := range hosts.ByName {
		site.ByHost[host] = show(d)
	}
	return site
}

func (s *Service) mends() any {
	var mends []protocol.Mend
	for _, m := range s.cfg.Mends.InForce() {
		mends = append(mends, protocol.Mend{Workspace: m.Workspace, Tag: m.Tag, Number: m.Number})
	}
	return mends
}
