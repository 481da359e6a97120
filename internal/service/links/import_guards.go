package links

import "ringlet/internal/link"

// checkGuards refuses a row with a password or a click limit if its link is there without one.
// An import does not change those, and whoever sent the row would take the link for guarded.
func checkGuards(found, row *link.Record) error {
	const lacks = "%s: this row's link, %s, is here already and has none; edit that link, or leave the field out"
	switch {
	case row.Password != "" && found.Password == "":
		return link.Errorf(link.ErrConflict, lacks, "password", found.Key.Code)
	case row.MaxClicks != 0 && found.MaxClicks == 0:
		return link.Errorf(link.ErrConflict, lacks, "maxClicks", found.Key.Code)
	}
	return nil
}

// refuseOpenLinks applies [checkGuards] to each row of an import whose link was there.
func (b *batch) refuseOpenLinks() {
	for i := range b.results {
		if result := &b.results[i]; result.Err == nil && result.Reused {
			result.Err = checkGuards(&result.Link, &b.drafts[i].record)
		}
	}
}
