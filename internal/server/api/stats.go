package api

import (
	"context"

	"ringlet/client/wire"
	"ringlet/internal/service/access"
	"ringlet/internal/service/stats"
)

// StatsRange is exported so that huma sees it when embedded.
type StatsRange struct {
	From string `query:"from" doc:"An RFC 3339 time, or a date in tz. The first click if absent."`
	To   string `query:"to" doc:"A time, which is left out, or a date, which is included. Now if absent."`
	Unit string `query:"unit" enum:"hour,day" default:"day"`
	TZ   string `query:"tz" default:"UTC" doc:"An IANA zone, such as Asia/Kolkata."`
}

type linkStatsInput struct {
	LinkPath
	StatsRange
}

type tagStatsInput struct {
	Tag string `path:"tag"`
	StatsRange
}

func (a *API) registerStats() {
	read := a.operations("Clicks", access.Read)
	year := always(365)
	handle(a, withRows(read("getLinkStats", "GET /api/v1/links/{code}/stats", "Read a link's clicks", 404, 410, 422), year), a.linkStats)
	handle(a, withRows(read("getTagStats", "GET /api/v1/tags/{tag}/stats", "Read a tag's clicks", 422), year), a.tagStats)
	handle(a, withRows(read("getStats", "GET /api/v1/stats", "Read the workspace's clicks", 422), always(maxBatchLinks)), a.workspaceStats)
	export := read("exportTagClicks", "GET /api/v1/tags/{tag}/clicks.csv", "Download a tag's links with their clicks", 422)
	handleRaw(a, withRows(withDownload(export, "A row for each link, newest first", "text/csv"), always(maxBatchLinks)), a.exportClicks)
}

func (a *API) workspaceStats(ctx context.Context, caller *access.Principal, in *StatsRange) (*wire.Stats, error) {
	return a.cfg.Stats.OfWorkspace(ctx, caller, stats.Period(*in))
}

func (a *API) linkStats(ctx context.Context, caller *access.Principal, in *linkStatsInput) (*wire.Stats, error) {
	return a.cfg.Stats.OfLink(ctx, caller, in.name(), stats.Period(in.StatsRange))
}

func (a *API) tagStats(ctx context.Context, caller *access.Principal, in *tagStatsInput) (*wire.Stats, error) {
	return a.cfg.Stats.OfTag(ctx, caller, in.Tag, stats.Period(in.StatsRange))
}
