package transfer

import (
	"io"
	"slices"
	"strconv"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/table"
)

// CSVExport writes links as CSV that [Open] reads back exactly.
type CSVExport struct {
	out    *table.Writer
	header []string
}

// NewCSVExport returns an export, which writes nothing before its first page.
func NewCSVExport(w io.Writer) *CSVExport {
	// Programs may read the columns by position, so these keep their order.
	header := []string{
		"code", "shortUrl", "longUrl", "domain", "title", "tags", "ref", "clicks", "importedClicks",
		"createdAt", "startsAt", "expiresAt", "fallbackUrl", "forwardQuery", "cdnTtl", "redirect", "disabled",
		"state", "workspace", "createdBy", "updatedBy", "updatedAt", "etag", "fallbackBlocked", "firstClickAt", "lastClickAt",
		"rules", "split", "maxClicks", "clicksUsed", "hasPassword",
	}
	for _, info := range fields[firstSetting:] {
		if !slices.Contains(header, info.setting.Name) {
			header = append(header, info.setting.Name)
		}
	}
	// The last column is one that an import does not need: a row that is cut off loses nothing, or is short of cells.
	header = append(header, "blockedUrls")
	e := &CSVExport{out: table.NewWriter(w, ",", false), header: header}
	_ = e.out.Write(e.header) // Flush reports an error
	return e
}

// Write writes a page of links.
func (e *CSVExport) Write(links []*wire.Link) error {
	cells := make([]string, len(e.header))
	for _, l := range links {
		texts := map[string]string{
			"code": l.Code, "shortUrl": l.ShortURL, "longUrl": l.LongURL, "domain": l.Domain,
			"title": l.Title, "tags": cell.JoinList(l.Tags), "ref": l.Ref,
			"clicks": strconv.FormatInt(orZero(l.Clicks), 10), "importedClicks": strconv.FormatInt(l.ImportedClicks, 10),
			"createdAt": string(optionalTime(l.CreatedAt).Value), "expiresAt": string(optionalTime(orZero(l.ExpiresAt)).Value),
			"redirect": strconv.Itoa(l.Redirect), "disabled": strconv.FormatBool(l.Disabled), "state": string(l.State),
			"workspace": l.Workspace, "createdBy": actorCell(l.CreatedBy), "updatedBy": actorCell(l.UpdatedBy),
			"updatedAt": string(optionalTime(orZero(l.UpdatedAt)).Value), "etag": l.ETag, "fallbackBlocked": strconv.FormatBool(l.FallbackBlocked),
			"firstClickAt": string(optionalTime(orZero(l.FirstClickAt)).Value), "lastClickAt": string(optionalTime(orZero(l.LastClickAt)).Value),
			"hasPassword": strconv.FormatBool(l.HasPassword), "blockedUrls": cell.JoinList(l.BlockedURLs),
		}
		if l.ClicksUsed != nil {
			texts["clicksUsed"] = strconv.FormatInt(*l.ClicksUsed, 10)
		}
		for _, info := range fields[firstSetting:] {
			texts[info.setting.Name] = info.setting.Text(&l.Settings)
		}
		for i, name := range e.header {
			cells[i] = cell.Guard(texts[name])
		}
		if err := e.out.Write(cells); err != nil {
			return err
		}
	}
	return e.out.Flush()
}

// actorCell writes an actor's kind before its name, since a key may be named like a person.
func actorCell(a *wire.Actor) string {
	if a == nil {
		return ""
	}
	return a.Kind + ":" + a.Name
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// optionalTime leaves out the zero time.
func optionalTime(t time.Time) wire.Optional[wire.Time] {
	if t.IsZero() {
		return wire.Optional[wire.Time]{}
	}
	return wire.At(t)
}
