package outbox

import (
	"fmt"
	"regexp"
	"strconv"
)

// A file holds one result of [clicks.Pack] or [clicks.PackEvents], which have the format's number and a checksum. It never
// changes. All else is in its name, so that pinning needs no room on disk and cannot leave a file half written:
//
//	DEPLOYMENT-NUMBER-VISITS.events
//	DEPLOYMENT-NUMBER-VISITS.counts
//	DEPLOYMENT-NUMBER-VISITS-REGION-SOURCE-SEQUENCE-AFTER.counts
const (
	kindCounts = "counts"
	kindEvents = "events"
)

var (
	hexID    = regexp.MustCompile(`^[0-9a-f]{16}$`)
	fileName = regexp.MustCompile(`^([0-9a-f]{16})-(\d+)-(\d+)(?:-([0-9a-f]{16})-(\d+)-(\d+)-(\d+))?\.(counts|events)$`)
)

type file struct {
	kind, deployment string
	// number is when the file was made, in Unix microseconds, but always above that of the last.
	number int64
	visits int64
	pin    pin
	// bytes is the room that it takes.
	bytes int64
}

// pin names a batch and the region that it is offered to, as a [protocol.ClicksRequest] does. It is zero before that.
type pin struct {
	region                  string
	source, sequence, after int64
}

func (f file) name() string {
	name := fmt.Sprintf("%s-%016d-%d", f.deployment, f.number, f.visits)
	if f.pin != (pin{}) {
		name += fmt.Sprintf("-%s-%d-%d-%d", f.pin.region, f.pin.source, f.pin.sequence, f.pin.after)
	}
	return name + "." + f.kind
}

// parseName reverses [file.name].
func parseName(name string) (f file, ok bool) {
	parts := fileName.FindStringSubmatch(name)
	if parts == nil {
		return f, false
	}
	number := func(i int) int64 {
		n, _ := strconv.ParseInt(parts[i], 10, 64) // zero for a part that is missing
		return n
	}
	f = file{
		kind: parts[8], deployment: parts[1], number: number(2), visits: number(3),
		pin: pin{region: parts[4], source: number(5), sequence: number(6), after: number(7)},
	}
	return f, f.name() == name
}

// onDisk returns the room that a file of some size takes: whole blocks, and its entry in the folder.
func onDisk(size int64) int64 {
	const block, entry = 4096, 256
	return (size+block-1)/block*block + entry
}

func visitsIn(files []file) (visits int64) {
	for i := range files {
		visits += files[i].visits
	}
	return visits
}
