package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/domains"
)

// DomainVersion names a domain to be changed. It is exported so that huma sees it when embedded.
type DomainVersion struct {
	Name string `path:"name"`
	IfMatch
}

func (v *DomainVersion) name() domains.Name {
	return domains.Name{Name: v.Name, IfMatch: v.IfMatch.IfMatch}
}

type domainRemoveInput struct {
	DomainVersion
	ToDefault bool `query:"toDefault" doc:"Serve the default domain's links on its host, instead of answering 410."`
}

type domainInput struct {
	Name string `path:"name"`
}

type domainEditInput struct {
	DomainVersion
	Input[wire.DomainEdit]
}

func (a *API) registerDomains() {
	anyKey := a.operations("Domains", access.AnyScope)
	operator := a.operations("Domains", access.Operator)
	handle(a, anyKey("listDomains", "GET /api/v1/domains", "List the short domains"), a.listDomains)
	add := operator("addDomain", "POST /api/v1/domains", "Add a short domain", 201, 400, 409, 422)
	handle(a, withLargeBody(add), a.addDomain)
	edit := operator("editDomain", "PATCH /api/v1/domains/{name}", "Change a domain's settings", 400, 404, 412, 422)
	handle(a, withLargeBody(edit), a.editDomain)
	remove := operator("removeDomain", "DELETE /api/v1/domains/{name}", "Stop serving a domain, and keep its links", 404, 412, 422)
	handleEmpty(a, remove, a.removeDomain)
	retry := operator("retryCertificate", "POST /api/v1/domains/{name}/certificate/retry", "Try a failed order again now", 404, 409)
	handle(a, retry, a.retryCertificate)
	a.describeAppFiles()
}

// describeAppFiles has the document show each [wire.JSON] as the value that it holds.
func (a *API) describeAppFiles() {
	schemas := a.huma.OpenAPI().Components.Schemas.Map()
	for name, nullable := range map[string]bool{"Domain": false, "NewDomain": true, "DomainEdit": true} {
		fields := schemas[name].Properties
		object := huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
		array := huma.Schema{Type: huma.TypeArray, Items: &object}
		for field, schema := range map[string]huma.Schema{"appleAppSiteAssociation": object, "assetLinks": array} {
			schema.Nullable = nullable
			schema.Description = fields[field].Description
			fields[field] = &schema
		}
	}
	delete(schemas, "OptionalJSON")
}

func (a *API) listDomains(_ context.Context, caller *access.Principal, _ *none) (*wire.Domains, error) {
	return &wire.Domains{Domains: a.showDomains(caller)}, nil
}

func (a *API) addDomain(ctx context.Context, caller *access.Principal, in *Input[wire.NewDomain]) (*wire.Domain, error) {
	began := a.cfg.Now()
	d, err := a.cfg.Domains.Add(ctx, caller, in.Body.value.Name, in.Body.value.DomainEdit)
	if err == nil {
		a.cfg.Certificates.Added(ctx, d, began)
	}
	return a.showDomain(caller, d), err
}

func (a *API) editDomain(ctx context.Context, caller *access.Principal, in *domainEditInput) (*wire.Domain, error) {
	d, err := a.cfg.Domains.Update(ctx, caller, in.name(), in.Body.value)
	return a.showDomain(caller, d), err
}

func (a *API) removeDomain(ctx context.Context, caller *access.Principal, in *domainRemoveInput) error {
	return a.cfg.Domains.Remove(ctx, caller, in.name(), in.ToDefault)
}

func (a *API) retryCertificate(ctx context.Context, caller *access.Principal, in *domainInput) (*wire.Domain, error) {
	d, err := a.cfg.Certificates.Retry(ctx, caller, in.Name)
	return a.showDomain(caller, d), err
}

func (a *API) showDomains(caller *access.Principal) (list []*wire.Domain) {
	for _, d := range a.cfg.Domains.All() {
		list = append(list, a.showDomain(caller, d))
	}
	return list
}

func (a *API) showDomain(caller *access.Principal, d *domains.Domain) *wire.Domain {
	if d == nil {
		return nil
	}
	shown := &wire.Domain{
		Name: d.Name, Default: d.ID == link.DefaultDomain, URL: d.URL,
		RootURL: d.RootURL, NotFoundURL: d.NotFoundURL, NotFoundMessage: d.NotFoundMessage,
		AppleAppSiteAssociation: wire.JSON(d.AppleAppSiteAssociation), AssetLinks: wire.JSON(d.AssetLinks),
		Workspaces: d.Workspaces, Allowed: d.Allows(caller.Workspace), ETag: d.ETag(), Certificate: a.cfg.Certificates.State(d),
	}
	if a.cfg.Blocklist.Blocks(d.RootURL) {
		shown.Blocked = append(shown.Blocked, "rootUrl")
	}
	if a.cfg.Blocklist.Blocks(d.NotFoundURL) {
		shown.Blocked = append(shown.Blocked, "notFoundUrl")
	}
	return shown
}
