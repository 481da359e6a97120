package browser

import (
	"testing"

	"ringlet/test/rig"
)

func TestACampaignIsSentAheadFromItsPage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const tag = "<b>spring/27"
	s.recipients(tag, 60)
	p := s.signedIn(rig.AdminKey, "/-/campaigns")
	p.click(tag)
	p.sees("Who clicked")
	p.awaitIdle()
	p.lacks("Edges")

	_, key, err := s.EdgeKey()
	rig.Check(t, err)
	for name, cacheSize := range map[string]string{"lima": "16KiB", "sydney": "1MiB"} {
		edge := binaries.Node(t, rig.Ringlet, "--name", name, "--key", key, "--origin", s.URL, "--cache-size", cacheSize)
		edge.Subcommand, edge.AdminKey = "edge", ""
		rig.Check(t, edge.Start())
	}
	p.click("Who clicked")
	p.click("Edges")
	p.sees("is not being kept in the edges")
	p.click("Load into the edges")
	p.sees("Ready in 1 of 2 edges", "Cache full", "holds only the newest links")
	equal(t, "the edge with room", p.rows("Edges", 2)[1], "sydney | 60 | Ready")
	p.audit("campaign-edges")
	p.click("Release")
	p.sees("is not being kept in the edges")
}
