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
