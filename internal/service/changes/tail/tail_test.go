package tail

import (
	"maps"
	"slices"
	"testing"
)

func revisions(changes []Change) (all []int64) {
	for _, change := range changes {
		all = append(all, change.Revision)
	}
	slices.Sort(all)
	return all
}

func TestSinceFindsChangesThatWereAddedOutOfOrder(t *testing.T) {
	var tail Tail
	us, eu := tail.Open("us", 10), tail.Open("eu", 100)
	for _, position := range []int64{30, 15, 40, 20, 25} {
		us.Add(position, Change{Revision: position})
	}
	eu.Add(101, Change{Revision: 101})
	us.Advance(28)
	us.Advance(12) // a follower that reads again takes nothing back, and adds nothing twice
	us.Add(25, Change{Revision: 25})

	changes, own, complete := tail.Since(Cursor{"us": 20, "eu": 100, "removed": 5})
	if got, want := revisions(changes), []int64{25, 30, 40, 101}; !complete || !slices.Equal(got, want) {
		t.Errorf("got %v, complete %v; want %v", got, complete, want)
	}
	if want := (Cursor{"us": 28, "eu": 100}); !maps.Equal(own, want) {
		t.Errorf("the cursor is %v, want %v", own, want)
	}
	for _, cursor := range []Cursor{nil, {"us": 9, "eu": 100}, {"us": 20}} {
		if _, _, complete := tail.Since(cursor); complete {
			t.Errorf("the changes since %v count as complete", cursor)
		}
	}
	eu.Close()
	if _, _, complete := tail.Since(Cursor{"us": 20}); !complete {
		t.Error("a log that was closed is still asked for")
	}
}

func TestEachLogIsBoundedByItself(t *testing.T) {
	var tail Tail
	busy, silent := tail.Open("busy", 0), tail.Open("silent", 0)
	silent.Add(1, Change{Revision: -1})
	const total = 2 * Length
	for revision := range int64(total) {
		busy.Append(Change{Revision: revision + 1})
	}
	changes, _, complete := tail.Since(Cursor{"busy": total - Length, "silent": 0})
	if !complete || len(changes) != Length+1 {
		t.Errorf("got %d changes, complete %v; want %d", len(changes), complete, Length+1)
	}
	if _, _, complete := tail.Since(Cursor{"busy": Length / 2, "silent": 0}); complete {
		t.Error("changes that were dropped count as listed")
	}
}

func TestCursorsCombine(t *testing.T) {
	a, b := Cursor{"us": 1, "eu": 9, "old": 5}, Cursor{"us": 2, "eu": 8, "new": 6}
	if got, want := a.Earliest(b), (Cursor{"us": 1, "eu": 8}); !maps.Equal(got, want) {
		t.Errorf("the earliest is %v, want %v", got, want)
	}
	if got, want := a.Latest(b), (Cursor{"us": 2, "eu": 9, "old": 5, "new": 6}); !maps.Equal(got, want) {
		t.Errorf("the latest is %v, want %v", got, want)
	}
}
