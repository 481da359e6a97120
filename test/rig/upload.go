package rig

import (
	"encoding/json"
	"io"
	"net/http"
)

// Upload sends a recipient file, and returns its job.
func (c *Client) Upload(query string, file io.Reader) (job Job, err error) {
	req, err := http.NewRequest(http.MethodPost, c.URL+"/api/v1/imports/recipients?"+query, file)
	if err != nil {
		return job, err
	}
	req.Header = c.header.Clone()
	req.Header.Set("Prefer", "respond-async")
	res, err := c.http.Do(req)
	if err != nil {
		return job, err
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	if err != nil {
		return job, err
	}
	if res.StatusCode != http.StatusAccepted || json.Unmarshal(answer, &job) != nil {
		return job, newStatusError("upload", res.StatusCode, answer)
	}
	return job, nil
}

// Open starts a download, and returns its body as it arrives.
func (c *Client) Open(path string) (io.ReadCloser, error) {
	req, err := http.NewRequest(http.MethodGet, c.URL+path, nil)
	if err != nil {
		return nil, err
	}
	req.Header = c.header.Clone()
	res, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	if res.StatusCode != http.StatusOK {
		defer res.Body.Close()
		answer, _ := io.ReadAll(res.Body) // the status is the error
		return nil, newStatusError("GET "+path, res.StatusCode, answer)
	}
	return res.Body, nil
}
