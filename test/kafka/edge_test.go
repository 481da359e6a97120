package kafka_test

import (
	"slices"
	"testing"

	"ringlet/test/rig"
)

func TestAnEdgesClicksAreStreamedByItsOrigin(t *testing.T) {
	t.Parallel()
	s := newStream(t, "--base-url", "https://short.test")
	s.useLink(rig.Fields{"ref": "message-1", "tags": []string{"sms"}})
	_, key, err := s.EdgeKey()
	rig.Check(t, err)
	edge := s.ServeEdge(t, "sydney", key, s.URL)

	const clicks = 300
	rig.Check(t, rig.Each(clicks, 8, func(int) error { return edge.Redirects(s.link.Code, destination) }))
	rig.Check(t, edge.Stop())
	s.await(counts{sent: clicks})
	for _, e := range s.holds(clicks) {
		ofLink := e.Domain == "short.test" && e.Code == s.link.Code && e.Ref == "message-1" && slices.Equal(e.Tags, s.link.Tags)
		if !ofLink || e.Region != "sydney" || e.Destination != destination {
			t.Fatalf("got %+v", e)
		}
	}
}
