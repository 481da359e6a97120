package wire

import "time"

// The actions that only the audit log has.
const (
	LinkFound        Action = "link.found"
	BatchCreated     Action = "batch.created"
	BatchImported    Action = "batch.imported"
	TagUpdated       Action = "tag.updated"
	TagMoved         Action = "tag.moved"
	TagDeleted       Action = "tag.deleted"
	TagWarmed        Action = "tag.warmed"
	TagWarmCancelled Action = "tag.warm-cancelled"
	LinksErased      Action = "links.erased"
	JobUndone        Action = "job.undone"
	JobStopped       Action = "job.cancelled"
	JobFilesRemoved  Action = "job.files-removed"
	KeyCreated       Action = "key.created"
	KeyUpdated       Action = "key.updated"
	KeyRevoked       Action = "key.revoked"
	MemberAdded      Action = "member.added"
	MemberUpdated    Action = "member.updated"
	MemberRemoved    Action = "member.removed"
	WebhookCreated   Action = "webhook.created"
	WebhookUpdated   Action = "webhook.updated"
	WebhookRotated   Action = "webhook.rotated"
	WebhookDeleted   Action = "webhook.deleted"
	DomainAdded      Action = "domain.added"
	DomainUpdated    Action = "domain.updated"
	DomainRemoved    Action = "domain.removed"
	DomainRetried    Action = "domain.retried"
	BlockAdded       Action = "block.added"
	BlockRemoved     Action = "block.removed"
	RegionDrained    Action = "region.drained"
	RegionResumed    Action = "region.resumed"
	BackupStarted    Action = "backup.started"
	MoveStarted      Action = "move.started"
	MoveTargetSet    Action = "move.target-set"
	MoveCancelled    Action = "move.cancelled"
	SignedIn         Action = "session.signed-in"
	SignedOut        Action = "session.signed-out"
	WorkspaceEntered Action = "workspace.entered"
	WorkspacesListed Action = "workspace.listed"
)

// Actions returns every action of the audit log.
func Actions() []Action {
	return []Action{
		LinkCreated, LinkUpdated, LinkDeleted, LinkRestored, LinkReverted, LinkMoved, LinkFound,
		BatchCreated, BatchImported, TagUpdated, TagMoved, TagDeleted, TagWarmed, TagWarmCancelled,
		LinksErased, JobUndone, JobStopped, JobFilesRemoved,
		KeyCreated, KeyUpdated, KeyRevoked, MemberAdded, MemberUpdated, MemberRemoved,
		WebhookCreated, WebhookUpdated, WebhookRotated, WebhookDeleted,
		DomainAdded, DomainUpdated, DomainRemoved, DomainRetried, BlockAdded, BlockRemoved, RegionDrained, RegionResumed,
		BackupStarted, SignedIn, SignedOut, WorkspaceEntered, WorkspacesListed,
		MoveStarted, MoveTargetSet, MoveCancelled,
	}
}

// Event is an entry of the audit log. It never holds a destination, a ref or a secret. Its JSON is stored, and shown by the API.
type Event struct {
	ID        string    `json:"id"`
	At        time.Time `json:"at"`
	Actor     Actor     `json:"actor"`
	Action    Action    `json:"action" example:"link.updated"`
	Target    string    `json:"target" doc:"A link's code, a tag, a key's name, or a member, webhook, domain, host, region or workspace."`
	Workspace string    `json:"workspace" doc:"What concerns the whole server is in default."`

	Domain   string   `json:"domain,omitzero" doc:"For a link."`
	ShortURL string   `json:"shortUrl,omitzero" doc:"For a link."`
	Change   string   `json:"change,omitzero" doc:"For a link: the id in its history."`
	Key      string   `json:"key,omitzero" doc:"For a key: its id."`
	Job      string   `json:"job,omitzero" doc:"For a job: its id."`
	Fields   []string `json:"fields,omitzero" doc:"The names of the fields that were changed."`
	Count    int      `json:"count,omitzero" doc:"How many links or hosts."`
	Detail   string   `json:"detail,omitzero" doc:"The rest, in words."`
}

// Events is part of the audit log, newest first.
type Events struct {
	Events []*Event `json:"events" nullable:"false"`
	Next   *string  `json:"next" doc:"Null on the last page. A page may be short although more follows."`

	Incomplete bool `json:"incomplete,omitzero" doc:"With partial: a region did not answer, so events may be missing."`
}

// HeaderNext has the cursor of the next page, in an answer that is not JSON. It is absent on the last page.
const HeaderNext = "X-Ringlet-Next"
