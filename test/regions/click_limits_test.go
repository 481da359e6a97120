package regions

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"ringlet/test/rig"
)

func createLimited(t *testing.T, node *rig.Node, maxClicks int) (code string) {
	t.Helper()
	return node.MustCreate(t, rig.Fields{"longUrl": rig.NewURL(), "maxClicks": maxClicks}).Code
}

func TestALimitHoldsAcrossRegions(t *testing.T) {
	t.Parallel()
	d := deployForFaults(t, "us", "eu", "ap")
	us, eu, ap := d.serve("us"), d.serve("eu"), d.serve("ap")
	for _, limit := range []int{1, 1, 1, 40} {
		code := createLimited(t, us, limit)
		rig.Check(t, rig.LetsThrough(code, limit, 100, us, eu, ap))
		rig.Check(t, errors.Join(eu.HasUsed(code, int64(limit)), ap.HasUsed(code, int64(limit))))
	}

	// With hints off, eu's replica never gets these clicks.
	shown, opened := createLimited(t, eu, 1), createLimited(t, eu, 1)
	release := d.cassandra("eu").HoldBack(t)
	rig.Check(t, errors.Join(rig.LetsThrough(shown, 1, 10, us, ap), rig.LetsThrough(opened, 1, 10, us, ap)))
	release()
	rig.Check(t, errors.Join(eu.HasUsed(shown, 1), rig.LetsThrough(opened, 0, 10, eu)))

	usedUp, early, late := createLimited(t, us, 1), createLimited(t, us, 100), createLimited(t, us, 1)
	rig.Check(t, rig.LetsThrough(usedUp, 1, 1, eu))
	within(t, spreadTime, "us knows of the click", func() error { return us.Answers(usedUp, http.StatusGone) })
	thawEU, thawAP := d.cassandra("eu").Freeze(t), d.cassandra("ap").Freeze(t)
	refusedQuickly(t, "before the node has noticed", crowdAt(us, early))
	us.AwaitConnected(t, "eu", false)
	us.AwaitConnected(t, "ap", false)
	refusedQuickly(t, "once it has", crowdAt(us, late))
	rig.Check(t, errors.Join(rig.LetsThrough(usedUp, 0, 10, us), us.HasUsed(usedUp, 1)))

	thawEU()
	thawAP()
	us.AwaitConnected(t, "eu", true)
	us.AwaitConnected(t, "ap", true)
	within(t, recoveryTime, "recovery", func() error { return errors.Join(tryCreate(eu, alias), tryCreate(ap, alias)) })
	rig.Check(t, rig.LetsThrough(late, 1, 100, us, eu, ap)) // the refusals have used nothing up
}

// crowdAt returns several people's visits to a link, each of which fails with its status.
func crowdAt(node *rig.Node, code string) requests {
	crowd := requests{}
	for i := range 10 {
		crowd[fmt.Sprint("visitor ", i)] = func() error {
			status, err := node.OpenAsPerson(code)
			return errors.Join(err, &rig.StatusError{Status: status})
		}
	}
	return crowd
}
