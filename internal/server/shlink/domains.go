package shlink

import (
	"cmp"
	"context"
	"net/http"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/domains"
)

func (c *call) listDomains(context.Context) (any, error) {
	var data []object
	for _, d := range c.Domains.All() {
		isDefault := d.ID == link.DefaultDomain
		if isDefault || d.Allows(c.caller.Workspace) {
			data = append(data, object{"domain": d.Name, "isDefault": isDefault, "redirects": showRedirects(d)})
		}
	}
	// No domain takes its redirects from another, so there are no defaults.
	return object{"domains": object{"data": data, "defaultRedirects": showRedirects(&domains.Domain{})}}, c.query.done()
}

func showRedirects(d *domains.Domain) object {
	notFound := orNull(d.NotFoundURL)
	return object{"baseUrlRedirect": orNull(d.RootURL), "regular404Redirect": notFound, "invalidShortUrlRedirect": notFound}
}

func (c *call) setDomainRedirects(ctx context.Context) (any, error) {
	body, err := c.body()
	if err != nil {
		return nil, err
	}
	name := body.text("domain")
	if name == "" {
		body.fail("domain", "is missing")
	}
	edit := readRedirects(body)
	if err := cmp.Or(body.done(), c.query.done()); err != nil {
		return nil, err
	}
	if _, err := c.Domains.InUse(name); err != nil {
		detail := err.Error() + `; add it first, with "ringlet domain add"`
		return nil, newProblem(http.StatusNotFound, "domain-not-found", "Domain not found", detail).with("authority", name)
	}
	d, err := c.Domains.Update(ctx, c.caller, domains.Name{Name: name}, edit)
	if err != nil {
		return nil, err
	}
	return showRedirects(d), nil
}

func readRedirects(body *fields) wire.DomainEdit {
	given := func(name string) *string {
		if !body.has(name) {
			return nil
		}
		return new(body.text(name))
	}
	invalid, regular := given("invalidShortUrlRedirect"), given("regular404Redirect")
	if invalid != nil && regular != nil && *invalid != *regular {
		body.fail("regular404Redirect", "must be the same as invalidShortUrlRedirect, since Ringlet sends all unknown paths to one URL")
	}
	return wire.DomainEdit{RootURL: given("baseUrlRedirect"), NotFoundURL: cmp.Or(invalid, regular)}
}
