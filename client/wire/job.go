package wire

import "time"

// HeaderPrefer with the value PreferAsync asks for a job in place of one page of the work.
const (
	HeaderPrefer = "Prefer"
	PreferAsync  = "respond-async"
)

// JobKind says what a job does.
type JobKind string

// The kinds of job.
const (
	JobUpload  JobKind = "upload"
	JobImport  JobKind = "import"
	JobEdit    JobKind = "edit"
	JobDelete  JobKind = "delete"
	JobUndo    JobKind = "undo"
	JobErase   JobKind = "erase"
	JobReindex JobKind = "reindex"
)

// JobState says whether a job has ended, and how.
type JobState string

// The states of a job. One in which any link or row has failed ends as JobFailed.
const (
	JobRunning   JobState = "running"
	JobDone      JobState = "done"
	JobFailed    JobState = "failed"
	JobCancelled JobState = "cancelled"
)

// Job is bulk work. The server carries it out by itself, but for an import, whose rows a client sends.
type Job struct {
	ID     string   `json:"id"`
	Kind   JobKind  `json:"kind" enum:"upload,import,edit,delete,undo,erase,reindex"`
	State  JobState `json:"state" enum:"running,done,failed,cancelled" doc:"It ends as failed if any link or row has."`
	Tag    string   `json:"tag,omitzero"`
	DryRun bool     `json:"dryRun,omitzero" doc:"It changes no link, and counts what it would do."`
	JobCounts

	Cancelling bool     `json:"cancelling,omitzero" doc:"It is stopping. An edit first puts back the links that it has changed."`
	Error      string   `json:"error,omitzero" doc:"Why it has failed."`
	Waiting    string   `json:"waiting,omitzero" doc:"What holds it up now. It goes on by itself."`
	Warnings   []string `json:"warnings,omitzero"`

	Problems []JobProblem `json:"problems,omitzero" doc:"The first 100, if one job is read by someone who may see them."`

	Workspace string     `json:"workspace"`
	CreatedBy *Actor     `json:"createdBy,omitzero" doc:"Absent if the server started it."`
	CreatedAt time.Time  `json:"createdAt"`
	EndedAt   *time.Time `json:"endedAt,omitzero"`

	HasFiles  bool      `json:"hasFiles" doc:"It keeps an uploaded file, which the caller can use again or remove."`
	HasResult bool      `json:"hasResult" doc:"The caller can download its result."`
	CanUndo   bool      `json:"canUndo"`
	KeptUntil time.Time `json:"keptUntil" doc:"When its files are removed. After that it cannot be undone."`
	Undoes    string    `json:"undoes,omitzero" doc:"For an undo: the job that it undoes."`
	UndoneBy  string    `json:"undoneBy,omitzero" doc:"The last job that was started to undo it."`

	Edit   *TagChange `json:"edit,omitzero" doc:"For an edit."`
	Upload *Upload    `json:"upload,omitzero" doc:"For an upload, once the file has been read, and to those who may read the file."`
}

// JobCounts are a job's progress, in links or in rows of its file.
type JobCounts struct {
	Done    int `json:"done" doc:"Dealt with so far, those that failed too."`
	Total   int `json:"total" doc:"An estimate until the end. 0 while it is not known."`
	Failed  int `json:"failed"`
	Changed int `json:"changed" doc:"Links made, changed, deleted, put back or erased."`
	Left    int `json:"left" doc:"Links that were left as they are, because they have been changed since."`
}

// JobProblem is a row or a link that failed, or was left.
type JobProblem struct {
	Line     int    `json:"line,omitzero" doc:"For a row."`
	ShortURL string `json:"shortUrl,omitzero" doc:"For a link."`
	Ref      string `json:"ref,omitzero"`
	Left     bool   `json:"left,omitzero" doc:"It was changed since. That is no failure."`
	Detail   string `json:"detail"`
}

// Jobs is part of a workspace's jobs, newest first.
type Jobs struct {
	Jobs []*Job  `json:"jobs" nullable:"false"`
	Next *string `json:"next" doc:"Null on the last page. A page may be short although more follows."`
}

// NewImportJob begins an import that can be undone.
type NewImportJob struct {
	Fingerprint string `json:"fingerprint,omitzero" doc:"Up to 100 bytes. Your unfinished import of the last day that has the same goes on."`
	Tag         string `json:"tag,omitzero"`
	Total       int    `json:"total,omitzero" doc:"The number of rows, if it is known."`
}

// ImportEnd is how an import has ended, as its client has counted.
type ImportEnd struct {
	Done        int  `json:"done,omitzero"`
	Failed      int  `json:"failed,omitzero"`
	Left        int  `json:"left,omitzero"`
	Interrupted bool `json:"interrupted,omitzero" doc:"Not all rows were sent."`
}

// Erasure names the links to erase: by ref, or by tag and containing.
type Erasure struct {
	Ref        string `json:"ref,omitzero" doc:"Links that have this ref, or have had it."`
	Tag        string `json:"tag,omitzero"`
	Containing string `json:"containing,omitzero" doc:"Text in a destination that a link of the tag has, or has had. At least 3 characters."`
	DryRun     bool   `json:"dryRun,omitzero" doc:"Only count them."`
}
