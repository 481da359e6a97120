package rig

import (
	"fmt"
	"maps"
	"net/http"
	"sync"
)

// OpenAsPerson opens a link as a browser does, which takes a click if the link has a limit.
func (c *Client) OpenAsPerson(code string) (status int, err error) {
	const browser = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
	person := Client{URL: c.URL, header: http.Header{"User-Agent": {browser}}, http: c.http}
	res, err := person.Do(http.MethodGet, "/"+code, nil)
	return res.Status, err
}

// LetsThrough has people open a link at once, shared out among the nodes. It
// returns an error unless so many are redirected, and all the others get 410.
func LetsThrough(code string, through, people int, nodes ...*Node) error {
	var mu sync.Mutex
	statuses := map[int]int{http.StatusFound: 0, http.StatusGone: 0}
	err := Each(people, people, func(i int) error {
		status, err := nodes[i%len(nodes)].OpenAsPerson(code)
		mu.Lock()
		defer mu.Unlock()
		statuses[status]++
		return err
	})
	if want := (map[int]int{http.StatusFound: through, http.StatusGone: people - through}); err == nil && !maps.Equal(statuses, want) {
		return fmt.Errorf("/%s gave its visitors the statuses %v, want %v", code, statuses, want)
	}
	return err
}

// HasUsed returns an error unless the API shows a link with that many clicks used.
func (c *Client) HasUsed(code string, clicks int64) error {
	shown, err := c.Get(code)
	if err == nil && shown.ClicksUsed != clicks {
		return fmt.Errorf("/%s has used %d clicks, want %d", code, shown.ClicksUsed, clicks)
	}
	return err
}
