package api

import (
	"context"

	"ringlet/client/wire"
	"ringlet/internal/service/access"
)

type campaignInput struct {
	Tags []string `query:"tag,explode" required:"true" doc:"With several, the campaign is the links that have them all."`
}

type campaignLockInput struct {
	Tags   []string `query:"tag,explode" required:"true"`
	Holder string   `query:"holder" required:"true" maxLength:"64" doc:"A random name for this run of the client."`
}

// registerCampaign has what a client needs to add a file's rows to a campaign by itself.
func (a *API) registerCampaign() {
	write := a.operations("Links", access.Write)
	settings := write("getCampaignSettings", "GET /api/v1/imports/campaign", "Get the settings that a campaign's new links get", 404, 422)
	handle(a, settings, func(ctx context.Context, caller *access.Principal, in *campaignInput) (*wire.CampaignSettings, error) {
		return a.cfg.Links.CampaignSettings(ctx, caller, in.Tags)
	})
	lock := write("lockCampaign", "PUT /api/v1/imports/campaign/lock", "Have a campaign's other imports wait for 10 s", 409, 422, 507)
	// Otherwise the renewals would leave a key with a low rate no calls for its rows.
	lock.Metadata[unmeteredData] = true
	handleEmpty(a, lock, func(ctx context.Context, caller *access.Principal, in *campaignLockInput) error {
		return a.cfg.Uploads.Lock(ctx, caller, in.Tags, in.Holder)
	})
	unlock := write("unlockCampaign", "DELETE /api/v1/imports/campaign/lock", "Let a campaign's other imports go on", 422, 507)
	unlock.Metadata[unmeteredData] = true
	handleEmpty(a, unlock, func(ctx context.Context, caller *access.Principal, in *campaignLockInput) error {
		return a.cfg.Uploads.Unlock(ctx, caller, in.Tags, in.Holder)
	})
}
