package rig

import (
	"fmt"
	"net/http"
)

// Job is a job as the API shows it.
type Job struct {
	ID, State, Error, Waiting          string
	Done, Total, Failed, Changed, Left int
	Warnings                           []string
}

// StartJob sends a request that asks for a job.
func (c *Client) StartJob(method, path string, body any) (job Job, err error) {
	err = c.With("Prefer", "respond-async").Call(method, path, body, &job, http.StatusAccepted)
	return job, err
}

// Mend starts a job that edits a tag's links.
func (c *Client) Mend(tag string, fields Fields) (Job, error) {
	return c.StartJob(http.MethodPost, "/api/v1/tags/"+tag+"/edit", fields)
}

// AwaitJob returns a job once it has got somewhere, or has ended. A nil reached waits for the end.
func (c *Client) AwaitJob(id string, reached func(Job) bool) (job Job, err error) {
	err = Poll(3*Patience, func() error {
		job = Job{}
		err := c.Call(http.MethodGet, "/api/v1/jobs/"+id, nil, &job, http.StatusOK)
		if err == nil && job.State == "running" && (reached == nil || !reached(job)) {
			return fmt.Errorf("the job is %+v", job)
		}
		return err
	})
	return job, err
}

// Campaign makes links with a tag, each with a ref and a destination of its own, and returns them oldest first.
func (c *Client) Campaign(tag string, size int) (links []Link, err error) {
	for len(links) < size && err == nil {
		batch := make([]Fields, min(size-len(links), 1000))
		for i := range batch {
			batch[i] = Fields{"longUrl": NewURL(), "tags": []string{tag}, "ref": fmt.Sprint(tag, "-", len(links)+i)}
		}
		var made []Link
		made, err = c.Batch(batch)
		links = append(links, made...)
	}
	return links, err
}
