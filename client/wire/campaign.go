package wire

import "time"

// Tag is a campaign: a tag and its figures.
type Tag struct {
	Name         string    `json:"name"`
	Links        int64     `json:"links"`
	Clicks       int64     `json:"clicks" doc:"Visits by people, of all time."`
	ClickedLinks int64     `json:"clickedLinks" doc:"How many of its links a person has opened."`
	LastUsedAt   time.Time `json:"lastUsedAt" doc:"When a link last got the tag."`
}

// Tags is part of a workspace's tags, last used first.
type Tags struct {
	Tags []*Tag  `json:"tags" nullable:"false"`
	Next *string `json:"next" doc:"Null on the last page. A page may be short although more follows."`

	Incomplete bool `json:"incomplete,omitzero" doc:"With partial: a region did not answer, so tags may be missing."`
}
