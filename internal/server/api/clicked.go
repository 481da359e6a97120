package api

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/stats"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/table"
)

// ClickedFilter is exported so that huma sees it when embedded.
type ClickedFilter struct {
	Clicked stats.Clicked `query:"clicked" enum:"true,false" doc:"Only a tag's links that a person has opened, or only the others."`
}

type tagClicksInput struct {
	Tag string `path:"tag"`
	ClickedFilter
}

// cutShort is the last row of a file that the server could not finish, for whoever keeps what a failed download left.
const cutShort = "ERROR: this file is not complete. Download it again."

func (a *API) exportClicks(ctx context.Context, caller *access.Principal, in *tagClicksInput) (*downloadOutput, error) {
	return download(ctx, "text/csv; charset=utf-8", clicksFileName(in), func(ctx context.Context, w io.Writer) error {
		// A bufio.Writer inside it keeps an error for Flush.
		var out *table.Writer
		err := a.cfg.Stats.WalkTag(ctx, caller, in.Tag, in.Clicked, func(page stats.Page) error {
			if out == nil {
				// A spreadsheet needs a byte-order mark to read anything but ASCII, and other programs are better off without.
				out = table.NewWriter(w, ",", slices.ContainsFunc(page.Links, func(r link.Record) bool { return !isASCII(r.Ref) }))
				_ = out.Write([]string{"ref", "shortUrl", "longUrl", "clicks", "importedClicks", "firstClickAt", "lastClickAt"})
			}
			for i := range page.Links {
				_ = out.Write(a.clicksRow(&page.Links[i], page.Totals[i]))
			}
			return out.Flush()
		})
		if err != nil && out != nil {
			_ = out.Write([]string{cutShort})
			_ = out.Flush()
		}
		return err
	})
}

// clicksRow guards the ref as the links file of an import does, so that the two can be joined on it.
func (a *API) clicksRow(r *link.Record, total clicks.Total) []string {
	first, last := clickTimes(r, total)
	return []string{
		cell.GuardData(r.Ref), a.cfg.Domains.ShortURL(r.Key), cell.Guard(a.cfg.Links.Mended(*r).LongURL),
		strconv.FormatInt(total.People, 10), strconv.FormatInt(r.ImportedClicks, 10), timeCell(first), timeCell(last),
	}
}

func timeCell(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// clicksFileName keeps only a tag's letters and digits, since the rest may mean something to a file system.
func clicksFileName(in *tagClicksInput) string {
	words := strings.FieldsFunc(in.Tag, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	ending := map[stats.Clicked]string{stats.Either: "clicks.csv", stats.WasClicked: "clicked.csv", stats.NotClicked: "not-clicked.csv"}
	return strings.Join(append(words, ending[in.Clicked]), "-")
}

// showClicks adds a link's clicks to what is shown of it.
func showClicks(shown *wire.Link, r *link.Record, total clicks.Total) {
	shown.Clicks = &total.People
	shown.FirstClickAt, shown.LastClickAt = clickTimes(r, total)
}

// clickTimes returns the starts of the quarters of an hour in which a link was first and last opened, but no time before it was made.
func clickTimes(r *link.Record, total clicks.Total) (first, last *time.Time) {
	made := r.ID.Time().Truncate(time.Millisecond)
	show := func(t time.Time) *time.Time {
		if !t.IsZero() && t.Before(made) {
			return &made
		}
		return orNull(t)
	}
	from, to := total.Opened.Times()
	return show(from), show(to)
}
