package single

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"ringlet/test/rig"
)

func TestKillLosesNoDeliveryAndInventsNone(t *testing.T) {
	t.Parallel()
	receiver := rig.NewReceiver(t)
	node := binaries.Serve(t, "--webhook-networks", rig.Loopback)
	node.Subscribe(t, receiver)
	writers := newCrowd(16)
	for _, status := range []int{http.StatusOK, http.StatusServiceUnavailable, http.StatusOK} {
		receiver.Answer(status)
		writers.writeUntil(t, node, node.Kill)
		rig.Check(t, node.Start())
	}

	// The links' histories have all that happened, whether or not it was acknowledged.
	listed, err := node.List()
	rig.Check(t, err)
	var codes, happened []string
	for _, link := range listed {
		codes = append(codes, link.Code)
	}
	for _, w := range writers {
		for code := range w.owed {
			codes = append(codes, code)
		}
	}
	slices.Sort(codes)
	codes = slices.Compact(codes)
	for _, code := range codes {
		changes, err := node.History(code)
		rig.Check(t, err)
		for _, change := range changes {
			happened = append(happened, change.Action+" "+code)
		}
	}
	slices.Sort(happened)
	rig.Eventually(t, func() error {
		var told []string
		for _, thing := range receiver.Told() {
			// A link whose delete was under way is neither listed nor owed.
			if _, code, _ := strings.Cut(thing, " "); slices.Contains(codes, code) {
				told = append(told, strings.Replace(thing, "links.", "link.", 1))
			} else if _, err := node.History(code); err != nil {
				t.Fatalf("%s never happened: %v", thing, err)
			}
		}
		if slices.Sort(told); !slices.Equal(told, happened) {
			return fmt.Errorf("%d changes were told, and %d happened:\n%.2000s\n%.2000s", len(told), len(happened), told, happened)
		}
		return nil
	})
}
