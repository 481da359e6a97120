package regions

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"ringlet/idgen"
	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

// outages are the two ways in which a region's Cassandra goes away.
var outages = []struct {
	name  string
	begin func(*cassandra.Node, testing.TB) (end func())
}{
	{"stopped", (*cassandra.Node).ShutDown},
	{"frozen", (*cassandra.Node).Freeze},
}

func TestOwnCassandraDown(t *testing.T) {
	t.Parallel()
	for _, outage := range outages {
		t.Run(outage.name, func(t *testing.T) {
			d := deployForFaults(t, "us", "eu", "ap")
			us, eu := d.serve("us"), d.serve("eu")
			cached, cold := createEach(t, us, allKinds), createEach(t, us, allKinds)
			rig.Check(t, redirect(cached, us))
			rig.Check(t, regionHealth(us))
			edge, _ := startEdge(t, us, us.URL)
			rig.Check(t, redirect(cached, edge))

			end := outage.begin(d.cassandra("us"), t)
			refused := requests{
				"region health":   func() error { return regionHealth(us) },
				"an unknown code": func() error { return visit(us, newAlias()) },
				"a new member": func() error {
					return us.Call(http.MethodPut, "/api/v1/workspaces/default/members/a@corp.test", rig.Fields{"role": "viewer"}, nil, http.StatusOK)
				},
				"a delete": func() error { return us.Delete(cached[0].Code) },
			}
			for i, k := range allKinds {
				refused["a cold link of kind "+string(k)] = func() error { return visit(us, cold[i].Code) }
				refused["a create of kind "+string(k)] = func() error { return tryCreate(us, k) }
			}
			refusedQuickly(t, "before the node has noticed", refused)
			us.AwaitConnected(t, "us", false)
			refusedQuickly(t, "once it has", refused)
			rig.Check(t, redirect(cached, us))
			rig.Check(t, us.Call(http.MethodGet, "/-/readyz", nil, nil, http.StatusOK))
			rig.Check(t, regionHealth(eu))
			rig.Eventually(t, func() error { return knowsThatItLags(edge) })
			rig.Check(t, redirect(cached, edge))

			end()
			within(t, recoveryTime, "recovery", func() error {
				return errors.Join(regionHealth(us), redirect(cold, us), tryCreate(us, snowflake), tryCreate(us, compact), tryCreate(us, alias))
			})
			cached = repoint(t, eu, cached)
			within(t, recoveryTime, "changes arrive again", func() error { return redirect(cached, us, edge) })
		})
	}
}

func TestOtherOfTwoRegionsDown(t *testing.T) {
	t.Parallel()
	for _, outage := range outages {
		t.Run(outage.name, func(t *testing.T) {
			d := deployForFaults(t, "us", "eu")
			us, eu := d.serve("us"), d.serve("eu")
			usRows := d.replica("us")
			arrived := slices.Concat(createEach(t, us, allKinds), createEach(t, eu, allKinds))
			for _, link := range arrived {
				rig.Eventually(t, func() error { return usRows.has(link.Code) })
			}
			doomed := createEach(t, us, allKinds)
			release := d.cassandra("us").HoldBack(t)
			stranded := createEach(t, eu, generatedKinds)
			release()

			end := outage.begin(d.cassandra("eu"), t)
			refused := requests{
				"an alias": func() error { return tryCreate(us, alias) },
				"an edit": func() error {
					_, err := us.Edit(doomed[0].Code, rig.Fields{"longUrl": rig.NewURL()})
					return err
				},
				"a delete": func() error { return us.Delete(doomed[1].Code) },
			}
			for i, link := range stranded {
				rig.Check(t, usRows.lacks(link.Code))
				refused["eu's unreplicated code of kind "+string(generatedKinds[i])] = func() error { return visit(us, link.Code) }
			}
			refusedQuickly(t, "before the node has noticed", refused)
			us.AwaitConnected(t, "eu", false)
			refusedQuickly(t, "once it has", refused)

			rig.Check(t, regionHealth(us))
			late := d.node(rig.Ringlet, "us") // It must lease its codes with the other region down.
			began := time.Now()
			rig.Check(t, late.Start())
			t.Logf("a start without the other region: %v", time.Since(began).Round(time.Millisecond))
			made := slices.Concat(createEach(t, us, generatedKinds), createEach(t, late, generatedKinds))
			rig.Check(t, redirect(slices.Concat(arrived, made), us, late))
			codec := usRows.codec()
			guessesAreNotFound(t, us, codec, decode(t, codec, stranded[0].Code).Datacenter)

			end()
			within(t, recoveryTime, "recovery", func() error {
				return errors.Join(redirect(stranded, us, late), redirect(made, eu), tryCreate(us, alias), tryCreate(eu, alias))
			})
		})
	}
}

// guessesAreNotFound plays a scanner. Only the rare guess that the missing region
// could have minted, by a generous count, may get anything but 404.
func guessesAreNotFound(t *testing.T, node *rig.Node, codec *idgen.Codec, missingRegion int) {
	t.Helper()
	for i := range 400 {
		code := randomCode(7 + i%2*2)
		id := decode(t, codec, code)
		plausible := id.Style == idgen.Compact && id.Sequence < 1<<31 ||
			id.Style == idgen.Snowflake && id.Time.Before(time.Now().AddDate(0, 1, 0))
		if id.Datacenter != missingRegion || !plausible {
			rig.Check(t, node.Answers(code, http.StatusNotFound))
		}
	}
	rig.Check(t, node.Answers(newAlias(), http.StatusNotFound))

	// Nor is the missing region waited for because the guess, in small letters, could be one of its codes.
	for {
		lower := strings.ToLower(randomCode(7))
		guess := strings.ToUpper(lower)
		id := decode(t, codec, lower)
		if id.Datacenter == missingRegion && id.Sequence < 1<<30 && decode(t, codec, guess).Datacenter != missingRegion {
			rig.Check(t, node.Answers(guess, http.StatusNotFound))
			return
		}
	}
}
