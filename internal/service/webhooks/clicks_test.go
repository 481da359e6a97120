package webhooks_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/outbound/webhook"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/webhooks"
	"ringlet/internal/store/embedded"
	"ringlet/test/rig"
)

func TestClicksThatFindNoRoomAreCountedAndCostOthersNothing(t *testing.T) {
	store, err := embedded.Open(embedded.Config{Dir: t.TempDir()})
	rig.Check(t, err)
	t.Cleanup(func() { _ = store.Close() })
	logger := slog.New(slog.DiscardHandler)
	guard, _ := webhook.NewGuard([]string{rig.Loopback})
	s, err := webhooks.Open(t.Context(), webhooks.Config{
		Store: store, Registry: store, Sender: webhook.NewSender(guard, "test"), Audit: audit.New(store, 0, time.Now, logger),
		Alone: true, Now: time.Now, Logger: logger,
	})
	rig.Check(t, err)
	// Nothing is stored until the service runs, as when the store is down.
	click := func(workspace string, times int) *rig.Receiver {
		r := rig.NewReceiver(t)
		admin := &access.Principal{Workspace: workspace, Scopes: access.Admin}
		_, err := s.Create(t.Context(), admin, wire.NewWebhook{URL: r.URL, Events: []wire.WebhookEvent{wire.EventClicksCounted}})
		rig.Check(t, err)
		for n := range times {
			s.Send(&clicks.Event{ID: strconv.Itoa(n), Time: time.Now(), Workspace: workspace, Destination: strings.Repeat("x", 8000)})
		}
		return r
	}
	busy, quiet := click("busy", 2100), click("quiet", 10)
	dropped := int(s.Stats().ClicksDropped)
	if dropped == 0 {
		t.Fatal("there was room for all")
	}
	var running sync.WaitGroup
	running.Go(func() { s.Run(t.Context()) })
	t.Cleanup(running.Wait)

	for r, want := range map[*rig.Receiver][2]int{busy: {2100 - dropped, dropped}, quiet: {10, 0}} {
		rig.Eventually(t, func() error {
			var got [2]int
			for _, d := range r.Taken() {
				var data struct {
					Clicks  []struct{}
					Dropped int
				}
				rig.Check(t, json.Unmarshal(d.Data, &data))
				got = [2]int{got[0] + len(data.Clicks), got[1] + data.Dropped}
			}
			if got != want {
				return fmt.Errorf("told of %v clicks and dropped ones, want %v", got, want)
			}
			return nil
		})
	}
}
