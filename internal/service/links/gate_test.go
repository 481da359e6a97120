package links_test

import (
	"context"
	"errors"
	"testing"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/links"
)

type gate struct {
	refusal error
	checks  int
}

func (g *gate) Check(context.Context) error {
	g.checks++
	return g.refusal
}

var errShut = link.Errorf(link.ErrConflict, "shut")

func withGate(t *testing.T, refusal error) (*fixture, *gate) {
	f, g := newFixture(t), &gate{refusal: refusal}
	f.config.Gate = g
	f.service = links.New(f.config)
	return f, g
}

func clickLimit(t *testing.T, limit wire.Optional[int64]) link.SettingsEdit {
	edit, err := link.ParseSettings(wire.Settings{MaxClicks: limit})
	if err != nil {
		t.Fatal(err)
	}
	return edit
}

func TestAHeldBackCreateUsesNothingUp(t *testing.T) {
	f, g := withGate(t, errShut)
	limited := links.Request{LongURL: "a.test", Settings: clickLimit(t, wire.Some[int64](1))}
	retry := &links.Idempotency{Key: "k"}
	if held := f.create("w", retry, limited)[0]; !errors.Is(held.Err, errShut) {
		t.Fatalf("got %+v", held)
	}

	g.checks = 0
	results := f.create("w", nil, limited, links.Request{LongURL: "b.test"}, limited)
	if !errors.Is(results[0].Err, errShut) || results[1].Link.Key.Code != "c1" || !errors.Is(results[2].Err, errShut) || g.checks != 1 {
		t.Errorf("after %d checks, got %+v", g.checks, results)
	}

	g.refusal = nil
	if made := f.create("w", retry, limited)[0]; made.Err != nil || made.Link.Key.Code != "c2" || f.service.Stats().Collisions != 0 {
		t.Errorf("with the same Idempotency-Key, got %+v", made)
	}
}

func TestARestoreIsHeldBackLikeAnEdit(t *testing.T) {
	f, g := withGate(t, nil)
	limit := clickLimit(t, wire.Some[int64](1))
	name := links.Name{Code: f.create("w", nil, links.Request{LongURL: "a.test", Settings: limit})[0].Link.Key.Code}
	g.refusal = errShut
	cleared := f.service.Update(t.Context(), member("w"), name, links.Edit{Settings: clickLimit(t, wire.Null[int64]())})
	if cleared.Err != nil {
		t.Fatal(cleared.Err)
	}
	change := cleared.Link.LastChange()
	for _, result := range []links.Result{
		f.service.Update(t.Context(), member("w"), name, links.Edit{Settings: limit}),
		f.service.Restore(t.Context(), member("w"), name, change.Name()),
	} {
		if !errors.Is(result.Err, errShut) {
			t.Errorf("got %+v", result)
		}
	}
}
