package single

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ringlet/idgen"
	"ringlet/test/rig"
)

const (
	diskSize       = 32 << 20
	diskFullMetric = "ringlet_disk_full"
	reserveMetric  = "ringlet_disk_reserve_bytes"
)

func TestDiskFilledByRinglet(t *testing.T) {
	t.Parallel()
	binaries.WithTmpfs(t, diskSize, func(disk string) {
		ballast := filepath.Join(disk, "ballast")
		rig.Check(t, os.WriteFile(ballast, make([]byte, diskSize/2), 0o600))
		node := serveOn(t, disk)

		var links []rig.Link
		var refusal error
		// A compaction may give space back just after a refusal.
		for written := 0; refusal == nil || node.Count(t, diskFullMetric) == 0; {
			if written > diskSize {
				t.Fatal("more was acknowledged than the disk can hold")
			}
			batch := make([]rig.Fields, 16)
			for i := range batch {
				batch[i] = rig.Fields{"longUrl": bulkyURL()}
			}
			var made []rig.Link
			made, refusal = node.Batch(batch)
			if refusal != nil {
				wantDiskFull(t, refusal)
			}
			links = append(links, made...)
			for _, l := range made {
				written += len(l.LongURL) / 2 // It may be compressed.
			}
		}
		if len(links) == 0 {
			t.Fatal("the disk was full from the start")
		}
		allRedirect(t, node, links)

		node.Kill()
		rig.Check(t, node.Start()) // The reserve is enough to start in.
		allRedirect(t, node, links)

		rig.Check(t, os.Remove(ballast))
		links = append(links, createOnceFreed(t, node)...)
		node.Kill()
		rig.Check(t, node.Start())
		allRedirect(t, node, links)
	})
}

func TestDiskFilledByAnotherFile(t *testing.T) {
	t.Parallel()
	binaries.WithTmpfs(t, diskSize, func(disk string) {
		node := serveOn(t, disk)
		links := []rig.Link{node.MustCreate(t, rig.Fields{"longUrl": "https://example.com/before"})}

		free := fill(t, disk)
		for _, fields := range []rig.Fields{
			{"longUrl": "https://example.com/refused"},
			{"longUrl": "https://example.com/refused", "style": "compact"}, // Its first code needs a new lease.
			{"longUrl": "https://example.com/refused", "alias": "refused"},
		} {
			_, err := node.Create(fields)
			wantDiskFull(t, err)
			_, err = node.With("Idempotency-Key", rand.Text()).Batch([]rig.Fields{fields})
			wantDiskFull(t, err)
		}
		allRedirect(t, node, links)
		rig.Check(t, node.Answers("refused", http.StatusNotFound))
		rig.Check(t, node.Call(http.MethodGet, "/-/readyz", nil, nil, http.StatusOK))
		free()
		links = append(links, createOnceFreed(t, node)...)

		// Only visits leave a node something to write when it stops.
		node.Kill()
		rig.Check(t, node.Start())
		fill(t, disk)
		rig.Check(t, node.Stop())
		fill(t, disk) // Stopping may give back space that was set aside.
		rig.Check(t, node.Start())
		allRedirect(t, node, links)
	})
}

// The other program takes every byte that comes free, before each step.
func TestOnAFullDiskANodeRestartsRevokesAndBlocks(t *testing.T) {
	t.Parallel()
	binaries.WithTmpfs(t, diskSize, func(disk string) {
		node := serveOn(t, disk)
		kept := generate(t, node, idgen.Snowflake, 1000)[:10]
		type abuse struct {
			host string
			link rig.Link
			key  struct{ ID, Key string }
		}
		abuses := make([]abuse, 8)
		for i := range abuses {
			a := &abuses[i]
			a.host = fmt.Sprintf("bad%d.example.com", i)
			a.link = node.MustCreate(t, rig.Fields{"longUrl": "https://" + a.host + "/"})
			key := rig.Fields{"name": a.host, "scopes": []string{"read"}}
			rig.Check(t, node.Call(http.MethodPost, "/api/v1/keys", key, &a.key, http.StatusCreated))
		}
		wantMetric(t, node, diskFullMetric, 0)
		wantMetric(t, node, "ringlet_disk_size_bytes", diskSize)
		wantMetric(t, node, reserveMetric, diskSize/8)

		var free func()
		for _, a := range abuses {
			fill(t, disk)
			rig.Check(t, node.Call(http.MethodDelete, "/api/v1/keys/"+a.key.ID, nil, nil, http.StatusNoContent))
			fill(t, disk)
			rig.Check(t, node.Call(http.MethodPost, "/api/v1/blocklist", rig.Fields{"hosts": []string{a.host}}, nil, http.StatusOK))
			node.Kill()
			fill(t, disk)
			rig.Check(t, node.Start())
			free = fill(t, disk)

			allRedirect(t, node, kept)
			rig.Check(t, node.Answers(a.link.Code, http.StatusGone))
			rig.Check(t, rig.NewClient(node.URL, a.key.Key).Call(http.MethodGet, "/api/v1/links", nil, nil, http.StatusUnauthorized))
			_, err := node.Create(rig.Fields{"longUrl": "https://example.com/refused"})
			wantDiskFull(t, err)
			wantMetric(t, node, diskFullMetric, 1)
		}

		free()
		createOnceFreed(t, node)
		wantMetric(t, node, diskFullMetric, 0)
		wantMetric(t, node, reserveMetric, diskSize/8)
	})
}

func TestACopiedFolderGetsItsReserveAtItsFirstStart(t *testing.T) {
	t.Parallel()
	binaries.WithTmpfs(t, diskSize, func(disk string) {
		node := binaries.Serve(t)
		links := generate(t, node, idgen.Snowflake, 10)
		rig.Check(t, node.Stop())
		original := node.DataDir
		node.DataDir = filepath.Join(disk, "data")
		rig.Check(t, os.CopyFS(node.DataDir, os.DirFS(original)))

		free := fill(t, disk)
		failsPlainly(t, node, node.DataDir, "disk", "full")
		free()
		rig.Check(t, node.Start())
		node.Kill()
		fill(t, disk)
		rig.Check(t, node.Start())
		allRedirect(t, node, links)
	})
}

func TestDiskFillsAmidWriters(t *testing.T) {
	t.Parallel()
	binaries.WithTmpfs(t, diskSize, func(disk string) {
		node := serveOn(t, disk)
		writers := newCrowd(32)
		var free func()
		for _, err := range writers.writeUntil(t, node, func() { free = fill(t, disk) }) {
			wantDiskFull(t, err)
		}
		writers.each(t, func(w *writer) error { return w.audit(node.Client) })

		node.Kill()
		fill(t, disk)
		rig.Check(t, node.Start())
		writers.each(t, func(w *writer) error { return w.audit(node.Client) })
		free()
		writers.audit(t, node)
	})
}

func TestFirstStartOnAFullDisk(t *testing.T) {
	t.Parallel()
	binaries.WithTmpfs(t, diskSize, func(disk string) {
		node := binaries.Node(t, rig.Ringlet)
		node.DataDir = filepath.Join(disk, "data")
		free := fill(t, disk)
		failsPlainly(t, node, node.DataDir, "disk", "full")
		free()
		rig.Check(t, node.Start())
		allRedirect(t, node, createOnceFreed(t, node))
	})
}

func serveOn(t *testing.T, disk string) *rig.Node {
	t.Helper()
	node := binaries.Node(t, rig.Ringlet)
	node.DataDir = filepath.Join(disk, "data")
	rig.Check(t, node.Start())
	return node
}

// fill grows one file until it has the disk's last byte. The result removes it.
func fill(t *testing.T, disk string) (free func()) {
	t.Helper()
	file, err := os.OpenFile(filepath.Join(disk, "filler"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	rig.Check(t, err)
	defer file.Close()
	if _, err := file.Write(make([]byte, diskSize+1)); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v, want no space left", err)
	}
	return func() { rig.Check(t, os.Remove(file.Name())) }
}

func wantMetric(t *testing.T, node *rig.Node, name string, want float64) {
	t.Helper()
	rig.Eventually(t, func() error {
		got, err := node.Metric(name)
		if err == nil && got != want {
			return fmt.Errorf("%s is %v, want %v", name, got, want)
		}
		return err
	})
}

func wantDiskFull(t *testing.T, err error) {
	t.Helper()
	refusal, ok := errors.AsType[*rig.StatusError](err)
	if !ok || refusal.Status != http.StatusInsufficientStorage || !strings.Contains(refusal.Detail, "disk is full") {
		t.Fatalf("got %v, want 507 and that the disk is full", err)
	}
}

// createOnceFreed waits until the running node makes links in both styles again.
func createOnceFreed(t *testing.T, node *rig.Node) (made []rig.Link) {
	t.Helper()
	for _, style := range []string{"snowflake", "compact"} {
		rig.Eventually(t, func() error {
			link, err := node.Create(rig.Fields{"longUrl": "https://example.com/after", "style": style})
			if err != nil {
				wantDiskFull(t, err)
				return err
			}
			made = append(made, link)
			return nil
		})
	}
	return made
}

func allRedirect(t *testing.T, node *rig.Node, links []rig.Link) {
	t.Helper()
	rig.Check(t, rig.Each(len(links), 8, func(i int) error { return node.Redirects(links[i].Code, links[i].LongURL) }))
}

// bulkyURL returns nearly 8 KiB of random text.
func bulkyURL() string {
	var url strings.Builder
	url.WriteString("https://example.com/")
	for url.Len() < 8000 {
		url.WriteString(rand.Text())
	}
	return url.String()
}
