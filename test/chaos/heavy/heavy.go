// Package heavy is a workspace that makes the most costly API calls, many at once.
package heavy

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	"ringlet/test/rig"
)

// tag is on all of the workspace's links, and is their title too.
const tag = "campaign"

// Call is a kind of costly request.
type Call string

// The kinds of call.
const (
	List   Call = "list"
	Search Call = "search"
	Stats  Call = "stats"
	Batch  Call = "batch"
)

// Calls returns every kind.
func Calls() []Call { return []Call{List, Search, Stats, Batch} }

// Workspace has a key of its own. It is safe for concurrent use.
type Workspace struct {
	key string
	// rows is how many links a call reads or writes.
	rows int

	mu sync.Mutex
	// statuses counts the answers. Zero stands for none.
	statuses map[int]int
}

// New makes the workspace with as many links as a call handles, which is at most 1,000.
func New(operator *rig.Client, rows int) (*Workspace, error) {
	var made struct{ Key string }
	want := rig.Fields{"name": "heavy", "workspace": "heavy", "scopes": []string{"read", "write"}}
	if err := operator.Call(http.MethodPost, "/api/v1/keys", want, &made, http.StatusCreated); err != nil {
		return nil, fmt.Errorf("make the heavy workspace's key: %w", err)
	}
	w := &Workspace{key: made.Key, rows: rows, statuses: map[int]int{}}
	if _, err := w.through(operator).Batch(w.newLinks()); err != nil {
		return nil, fmt.Errorf("make the heavy workspace's links: %w", err)
	}
	return w, nil
}

func (w *Workspace) through(node *rig.Client) *rig.Client {
	return node.With("Authorization", "Bearer "+w.key)
}

func (w *Workspace) newLinks() []rig.Fields {
	links := make([]rig.Fields, w.rows)
	for i := range links {
		links[i] = rig.Fields{"longUrl": rig.NewURL(), "title": tag, "tags": []string{tag}}
	}
	return links
}

// KnownTo returns an error until a node has learned of the workspace's key.
func (w *Workspace) KnownTo(node *rig.Client) error {
	return w.through(node).Call(http.MethodGet, "/api/v1/domains", nil, nil, http.StatusOK)
}

// Send makes one call. It may be refused or get no answer; only an answer that load cannot explain is an error.
func (w *Workspace) Send(node *rig.Client, call Call) error {
	method, path, body := w.request(call)
	res, err := w.through(node).Do(method, path, body)
	if err != nil {
		res.Status = 0
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.statuses[res.Status]++
	if !slices.Contains([]int{0, http.StatusOK, http.StatusTooManyRequests, http.StatusServiceUnavailable}, res.Status) {
		return fmt.Errorf("the heavy workspace's %s got %d: %s", call, res.Status, res.Body)
	}
	return nil
}

func (w *Workspace) request(call Call) (method, path string, body any) {
	list := fmt.Sprint("/api/v1/links?limit=", w.rows)
	switch call {
	case List:
		return http.MethodGet, list, nil
	case Search:
		return http.MethodGet, list + "&q=" + tag, nil
	case Stats:
		return http.MethodGet, "/api/v1/tags/" + tag + "/stats", nil
	default:
		return http.MethodPost, "/api/v1/links/batch", rig.Fields{"links": w.newLinks()}
	}
}

// Statuses counts the answers so far by their status, with zero for none.
func (w *Workspace) Statuses() map[int]int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.statuses)
}
