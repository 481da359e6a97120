package rig

import (
	"net/http"
	"strings"
)

// NewEdge describes a `ringlet edge` that keeps its files under home. It starts nothing, and its client has no key.
func NewEdge(binary, home, name, key string, origins ...string) *Node {
	edge := NewNode(binary, home, "--name", name, "--key", key, "--origin", strings.Join(origins, ","))
	edge.Subcommand = "edge"
	edge.AdminKey = ""
	return edge
}

// EdgeKey makes a key with the scope edge.
func (c *Client) EdgeKey() (id, secret string, err error) {
	var key struct{ ID, Key string }
	err = c.Call(http.MethodPost, "/api/v1/keys", Fields{"name": "edge", "scopes": []string{"edge"}}, &key, http.StatusCreated)
	return key.ID, key.Key, err
}
