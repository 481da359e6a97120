package domains

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

const (
	// maxAppFileBytes is Apple's limit.
	maxAppFileBytes = 128_000
	// maxAllAppFileBytes bounds what every node holds, reads again from the store, and sends as the list of domains.
	maxAllAppFileBytes = 4_000_000
)

// appFile is one of the two files that let a phone open a domain's links in an app.
//
// Each is a row in a table of its own. So a node of an earlier release, which writes a domain back without the fields
// that it does not know, cannot drop it.
type appFile struct {
	field      string
	text       func(*Domain) *string
	edit       func(*wire.DomainEdit) wire.Optional[wire.JSON]
	checkShape func(jsontext.Value) error
}

var appFiles = []appFile{
	{
		field:      "appleAppSiteAssociation",
		text:       func(d *Domain) *string { return &d.AppleAppSiteAssociation },
		edit:       func(e *wire.DomainEdit) wire.Optional[wire.JSON] { return e.AppleAppSiteAssociation },
		checkShape: checkAssociation,
	},
	{
		field:      "assetLinks",
		text:       func(d *Domain) *string { return &d.AssetLinks },
		edit:       func(e *wire.DomainEdit) wire.Optional[wire.JSON] { return e.AssetLinks },
		checkShape: checkStatements,
	},
}

func (f appFile) row(id link.DomainID) string { return fmt.Sprintf("%d %s", id, f.field) }

// loadAppFiles gives a domain its files from the table's rows.
func (d *Domain) loadAppFiles(rows map[string]*string) {
	for _, f := range appFiles {
		if text := rows[f.row(d.ID)]; text != nil {
			*f.text(d) = *text
		}
	}
}

// setAppFiles sets the files that an edit has.
func (d *Domain) setAppFiles(edit *wire.DomainEdit) error {
	for _, f := range appFiles {
		given := f.edit(edit)
		switch {
		case !given.Given:
		case given.Null, given.Value == `""`:
			*f.text(d) = ""
		default:
			text, err := f.parse(given.Value)
			if err != nil {
				return link.Invalidf("%s: %v", f.field, err)
			}
			*f.text(d) = text
		}
	}
	return nil
}

// parse returns a file as it is served: without white space, and otherwise as it was written.
func (f appFile) parse(given wire.JSON) (string, error) {
	value := jsontext.Value(given)
	if err := value.Compact(); err != nil {
		return "", err
	}
	if len(value) > maxAppFileBytes {
		return "", fmt.Errorf("is %d KB without its white space, and the limit is %d KB", (len(value)+999)/1000, maxAppFileBytes/1000)
	}
	return string(value), f.checkShape(value)
}

// checkAssociation leaves the insides of services, and services that it does not know, to Apple.
func checkAssociation(file jsontext.Value) error {
	var services map[string]jsontext.Value
	if json.Unmarshal(file, &services) != nil || services == nil {
		return fmt.Errorf(`must be a JSON object such as {"applinks": {"details": […]}}, not %s`, describe(file))
	}
	for _, name := range []string{"applinks", "webcredentials", "appclips", "activitycontinuation"} {
		if service, ok := services[name]; ok && service.Kind() != '{' {
			return fmt.Errorf("%q must be an object, not %s", name, describe(service))
		}
	}
	return nil
}

func checkStatements(file jsontext.Value) error {
	var statements []jsontext.Value
	if json.Unmarshal(file, &statements) != nil || statements == nil {
		return fmt.Errorf(`must be a JSON array such as [{"relation": […], "target": {…}}], not %s`, describe(file))
	}
	for i, statement := range statements {
		var fields map[string]jsontext.Value
		_ = json.Unmarshal(statement, &fields) // what is no object has no fields
		complete := fields["relation"].Kind() == '[' && fields["target"].Kind() == '{'
		if !complete && fields["include"].Kind() != '"' {
			return fmt.Errorf(`statement %d must be an object with an array "relation" and an object "target", or with a URL "include"`, i+1)
		}
	}
	return nil
}

func describe(value jsontext.Value) string {
	switch value.Kind() {
	case '{':
		return "an object"
	case '[':
		return "an array"
	case '"':
		return "a string"
	}
	return fmt.Sprintf("%.20s", value)
}

// putAppFiles stores the files that differ between two versions of a domain.
func (s *Set) putAppFiles(ctx context.Context, before, after *Domain) error {
	rows := map[string]*string{}
	growth, grown := 0, ""
	for _, f := range appFiles {
		old, text := *f.text(before), *f.text(after)
		switch text {
		case old:
		case "":
			rows[f.row(after.ID)] = nil
		default:
			rows[f.row(after.ID)] = &text
		}
		growth += len(text) - len(old)
		if len(text) > len(old) {
			grown = f.field
		}
	}
	if len(rows) == 0 {
		return nil
	}
	if growth > 0 && s.appFileBytes()+growth > maxAllAppFileBytes {
		return link.Invalidf("%s: the app files of all domains, removed ones too, would pass the limit of %d MB; clear some first",
			grown, maxAllAppFileBytes/1_000_000)
	}
	return s.appFiles.Put(ctx, rows)
}

func (s *Set) appFileBytes() (total int) {
	for _, text := range s.appFiles.All() {
		total += len(*text)
	}
	return total
}
