package upload

import (
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/transfer"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/table"
)

// Params say how to read a file. They are a request's query, and then its job's spec.
// They are named as in package option, so errors need no rewording.
type Params struct {
	Tag        string   `query:"tag" required:"true" doc:"The campaign's tag, which every link gets."`
	URLColumn  string   `query:"urlColumn" doc:"The name of the column with the destinations, or its number from 1."`
	RefColumn  string   `query:"refColumn" doc:"The column with your own ID for each link, or none."`
	CodeColumn string   `query:"codeColumn" doc:"The column with codes to keep, or none."`
	Ignore     []string `query:"ignore,explode" doc:"A column to turn off."`
	Use        []string `query:"use,explode" doc:"A column to turn on that seems to be about the recipient."`
	Domain     string   `query:"domain"`
	Style      string   `query:"style" enum:"snowflake,compact"`
	TTL        string   `query:"ttl" doc:"90s, 12h or 30d; or never, whatever the server's default."`
	MaxClicks  string   `query:"maxClicks" doc:"How many people get through each link whose row has no limit; or none."`
	Sheet      string   `query:"sheet" doc:"A workbook's sheet, if not the first with a URL column."`
	Zone       string   `query:"tz" doc:"The IANA zone of times that have none. UTC if absent."`
	DateOrder  string   `query:"dateOrder" enum:"dmy,mdy,ymd"`
	Decimal    string   `query:"decimal" enum:"point,comma"`
	Encoding   string   `query:"encoding" doc:"If the file is not in UTF-8, UTF-16 or Windows-1252."`
	DryRun     bool     `query:"dryRun"`

	Existing wire.Existing `query:"existing" enum:"update,keep,new" doc:"For a job: what a changed row does whose ref has a link."`
}

// Options checks the parameters, and returns them as package transfer takes them.
func (p *Params) Options(now time.Time) (opts transfer.Options, err error) {
	opts = transfer.Options{
		URLColumn: p.URLColumn, RefColumn: p.RefColumn, CodeColumn: p.CodeColumn, Ignore: p.Ignore, Use: p.Use, Sheet: p.Sheet,
		DateOrder: cell.Order(p.DateOrder), Decimal: cell.Mark(p.Decimal), Domain: p.Domain, Style: p.Style, Now: now, Upload: true,
	}
	if p.TTL == "never" {
		opts.ExpiresAt = wire.Null[wire.Time]()
	} else if p.TTL != "" {
		opts.TTL = &p.TTL
		if _, err := link.ParseDuration(p.TTL); err != nil {
			return opts, link.Invalidf("ttl: %v", err)
		}
	}
	if p.MaxClicks != "" {
		if opts.MaxClicks, err = transfer.ParseMaxClicks(p.MaxClicks); err != nil {
			return opts, link.Invalidf("maxClicks: %v", err)
		}
	}
	if opts.Zone, err = time.LoadLocation(p.Zone); err != nil {
		return opts, link.Invalidf("tz: %.60q is not a zone such as Europe/Berlin", p.Zone)
	}
	if p.Encoding != "" {
		if opts.Encoding, err = table.ParseEncoding(p.Encoding); err != nil {
			return opts, link.Invalidf("encoding: %v", err)
		}
	}
	opts.Tags, err = link.CleanTags([]string{strings.ToValidUTF8(p.Tag, "\ufffd")})
	return opts, err
}
