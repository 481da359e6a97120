package access

import "ringlet/internal/link"

// Delegate is a principal as a job stores it. The job keeps the rights with which it was started.
type Delegate struct {
	Rights Principal `json:"rights"`
	Person bool      `json:"person,omitzero"`
}

// Delegate returns the principal's rights in its workspace.
func (p *Principal) Delegate() Delegate { return Delegate{Rights: *p, Person: p.IsPerson()} }

// Principal returns who acts in a job.
func (d Delegate) Principal(job link.ID) *Principal {
	p := d.Rights
	p.Job = job
	if d.Person {
		p.roles = map[string]Scope{p.Workspace: p.Scopes}
	}
	return &p
}
