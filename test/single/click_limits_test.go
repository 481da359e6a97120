package single

import (
	"net/http"
	"sync/atomic"
	"testing"

	"ringlet/test/rig"
)

func TestKillsLetNoMoreThroughThanTheLimit(t *testing.T) {
	t.Parallel()
	const limit, people, kills = 600, 16, 3
	node := binaries.Serve(t)
	code := node.MustCreate(t, rig.Fields{"longUrl": rig.NewURL(), "maxClicks": limit}).Code
	var through atomic.Int64
	// openUntil has a crowd open the link until it is used up, or the node is killed after so many have got through.
	openUntil := func(killAt int64) error {
		return rig.Each(people, people, func(int) error {
			for {
				status, err := node.OpenAsPerson(code)
				if err != nil || status != http.StatusFound {
					return err
				}
				if through.Add(1) == killAt {
					node.Kill()
				}
			}
		})
	}
	for range kills {
		if openUntil(through.Load()+100) == nil {
			t.Fatal("the link was used up before the kill")
		}
		rig.Check(t, node.Start())
	}
	rig.Check(t, openUntil(0))
	// Each visitor who was waiting at a kill may have used up a click.
	if got := through.Load(); got > limit || got < limit-kills*people {
		t.Errorf("%d people got through, of a limit of %d", got, limit)
	}
	node.Kill()
	rig.Check(t, node.Start())
	rig.Check(t, rig.LetsThrough(code, 0, people, node))
	rig.Check(t, node.HasUsed(code, limit))
}
