package backup

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"ringlet/test/rig"
)

// ledger has the links whose last write was acknowledged, with where each leads. A deleted one leads nowhere.
type ledger struct {
	mu    sync.Mutex
	leads map[string]string
}

func (l *ledger) copy() map[string]string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.leads)
}

// write makes a link, and then edits it, deletes it or leaves it.
func (l *ledger) write(n *rig.Node, kind int) error {
	made, err := n.Create(rig.Fields{"longUrl": rig.NewURL(), "tags": []string{"busy"}})
	switch {
	case err != nil:
	case kind%3 == 1:
		made, err = n.Edit(made.Code, rig.Fields{"longUrl": rig.NewURL()})
	case kind%3 == 2:
		made.LongURL = ""
		err = n.Delete(made.Code)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.leads[made.Code] = made.LongURL
	return err
}

func TestABackupHasEveryWriteAcknowledgedBeforeIt(t *testing.T) {
	t.Parallel()
	for name, describe := range map[string]func(*testing.T) *rig.Node{"embedded": onDisk, "cassandra": onCassandra} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := describe(t)
			rig.Check(t, n.Start())
			file, want := backUpUnderWrites(t, n)
			rig.Check(t, n.Stop())

			restored := onDisk(t)
			restore(t, file, restored)
			for code, longURL := range want {
				if longURL == "" {
					rig.Check(t, restored.Restore(code, ""))
				} else {
					rig.Check(t, restored.Redirects(code, longURL))
				}
			}
		})
	}
}

func backUpUnderWrites(t *testing.T, n *rig.Node) (file string, acknowledged map[string]string) {
	written := ledger{leads: map[string]string{}}
	enough, done := make(chan struct{}), make(chan struct{})
	noteEnough := sync.OnceFunc(func() { close(enough) })
	var writers sync.WaitGroup
	defer writers.Wait()
	defer close(done)
	for range 3 {
		writers.Go(func() {
			defer noteEnough()
			for i := 0; ; i++ {
				if err := written.write(n, i); err != nil {
					t.Error(err)
					return
				}
				select {
				case <-done:
					return
				default:
				}
				if i == 20 {
					noteEnough()
				}
			}
		})
	}
	<-enough
	acknowledged = written.copy()
	return backUp(t, n), acknowledged
}

func TestAnUploadThatRanDuringABackupIsUndoneWhole(t *testing.T) {
	t.Parallel()
	n := onDisk(t)
	rig.Check(t, n.Start())
	earlier := n.MustCreate(t, rig.Fields{"longUrl": rig.NewURL(), "tags": []string{"spring"}})
	var recipients strings.Builder
	recipients.WriteString("Ref,URL\n")
	for i := range 200_000 {
		fmt.Fprintf(&recipients, "c-%d,https://shop.test/%[1]d\n", i)
	}
	upload, err := n.Upload("tag=spring", strings.NewReader(recipients.String()))
	rig.Check(t, err)
	_, err = n.AwaitJob(upload.ID, func(j rig.Job) bool { return j.Done > 0 })
	rig.Check(t, err)
	file := backUp(t, n)
	n.Kill()

	restored := onDisk(t)
	restore(t, file, restored)
	upload, err = restored.AwaitJob(upload.ID, nil)
	if err != nil || upload.State != "failed" {
		t.Fatalf("the upload ended as %+v (%v)", upload, err)
	}
	before, err := restored.List()
	rig.Check(t, err)
	undo, err := restored.StartJob(http.MethodPost, "/api/v1/jobs/"+upload.ID+"/undo", nil)
	rig.Check(t, err)
	undo, err = restored.AwaitJob(undo.ID, nil)
	rig.Check(t, err)
	after, err := restored.List()
	rig.Check(t, err)
	if len(after) != 1 || after[0].Code != earlier.Code || undo.Changed != len(before)-1 {
		t.Fatalf("%d of %d links are left by %+v", len(after), len(before), undo)
	}
}

func TestNoReleaseServesAnUnfinishedRestore(t *testing.T) {
	t.Parallel()
	n := onDisk(t)
	rig.Check(t, n.Start())
	made := n.MustCreate(t, rig.Fields{"longUrl": rig.NewURL()})
	file := backUp(t, n)
	whole, err := os.ReadFile(file)
	rig.Check(t, err)

	// A pipe cannot be checked before it is loaded.
	target := onDisk(t)
	cut := target.Command("restore", "-", "--data-dir", target.DataDir)
	cut.Stdin = strings.NewReader(string(whole[:len(whole)-1]))
	if out, err := cut.CombinedOutput(); err == nil {
		t.Fatalf("a cut backup was restored: %s", out)
	}
	for _, binary := range []string{target.Binary, rig.LastRelease(t)} {
		server := rig.NewNode(binary, target.Home)
		err := server.Start()
		server.Close()
		if err == nil || !strings.Contains(err.Error(), "unfinished restore") {
			t.Errorf("%s starts with %v", binary, err)
		}
	}
	restore(t, file, target)
	rig.Check(t, target.Redirects(made.Code, made.LongURL))
}
