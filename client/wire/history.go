package wire

import "time"

// The kinds of actor.
const (
	ActorKey    = "key"
	ActorPerson = "person"
)

// Actor is who did something.
type Actor struct {
	Kind string `json:"kind" enum:"key,person"`
	Name string `json:"name" doc:"A key's name, or a person's address."`
	ID   string `json:"id" doc:"Tells apart two with one name."`
}

// Action names a kind of change or event.
type Action string

// The actions in a link's history. The audit log has them too.
const (
	LinkCreated  Action = "link.created"
	LinkUpdated  Action = "link.updated"
	LinkDeleted  Action = "link.deleted"
	LinkRestored Action = "link.restored"
	LinkReverted Action = "link.reverted"
	LinkMoved    Action = "link.moved"
	LinkErased   Action = "link.erased"
)

// Content is what a link was at one time.
type Content struct {
	LongURL   string     `json:"longUrl"`
	Title     string     `json:"title"`
	Tags      []string   `json:"tags" nullable:"false"`
	Ref       string     `json:"ref"`
	ExpiresAt *time.Time `json:"expiresAt"`
	Redirect  int        `json:"redirect"`
	Disabled  bool       `json:"disabled"`
	Workspace string     `json:"workspace"`
	Settings
	HasPassword    bool  `json:"hasPassword,omitzero"`
	ImportedClicks int64 `json:"importedClicks,omitzero"`
}

// Change is one step in a link's history.
type Change struct {
	ID     string    `json:"id"`
	At     time.Time `json:"at"`
	Actor  *Actor    `json:"actor,omitzero" doc:"Absent if it was not recorded."`
	Action Action    `json:"action" enum:"link.created,link.updated,link.deleted,link.restored,link.reverted,link.moved,link.erased"`
	Job    string    `json:"job,omitzero" doc:"The id of the job that made it, if one did."`
	Fields []string  `json:"fields" nullable:"false" doc:"The names of the fields in which before and after differ, if there are both."`
	Before *Content  `json:"before,omitzero" doc:"Absent if the link did not exist, was deleted, or was not recorded."`
	After  *Content  `json:"after,omitzero" doc:"Absent after a delete, or if it was not recorded."`
}

// History is part of a link's changes, newest first.
type History struct {
	Changes []*Change `json:"changes" nullable:"false"`
	Next    *string   `json:"next" doc:"Null on the last page."`
}

// Restore undoes a delete, or a change and all that came after it.
type Restore struct {
	Change string `json:"change,omitzero" doc:"A change's id: the link becomes what it was before. If absent, undoes the delete."`
}

// Move gives a link to another workspace.
type Move struct {
	Workspace string `json:"workspace" doc:"One that exists."`
}

// TagMove gives one page of a tag's links to another workspace.
type TagMove struct {
	Move
	DryRun bool   `json:"dryRun,omitzero"`
	Cursor string `json:"cursor,omitzero" doc:"The previous page's next."`
	Limit  int    `json:"limit,omitzero" minimum:"1" maximum:"1000" doc:"200 if absent."`
}
