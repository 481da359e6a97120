package backup

import "time"

// NameLayout is the layout of the time and the ending in a backup's name.
const NameLayout = "20060102T150405Z.backup"

// FileName returns the name of a backup that began at a time. Names that have the same label sort by their times.
func FileName(label string, taken time.Time) string {
	return "ringlet-" + label + taken.UTC().Format(NameLayout)
}
