package xlsx

import (
	"encoding/xml"
	"strconv"
)

// tableWriter adds the new column to a table whose header is the sheet's, and which ends just before that column.
type tableWriter struct {
	*sheetWriter
	widened bool
	// lastID is the highest ID of a column so far.
	lastID int
}

func (w *tableWriter) edit(_ *scanner, p *printer, token xml.Token) error {
	switch e := token.(type) {
	case xml.StartElement:
		switch name := e.Name.Local; {
		case name == "table" && !w.widened:
			if a, _ := parseArea(attribute(e, "ref")); a.top == w.sheet.headerLine && attribute(e, "headerRowCount") != "0" {
				token, w.widened = w.widen(e)
			}
		case !w.widened:
		case name == "autoFilter", name == "sortState":
			token, _ = w.widen(e)
		case name == "tableColumns":
			count, _ := strconv.Atoi(attribute(e, "count")) // the count may be left out
			if count > 0 {
				token = with(e, "count", strconv.Itoa(count+1))
			}
		case name == "tableColumn":
			id, _ := strconv.Atoi(attribute(e, "id")) // Excel requires a number
			w.lastID = max(w.lastID, id)
		}
	case xml.EndElement:
		if e.Name.Local == "tableColumns" && w.widened {
			p.printEmpty(element(e.Name, "tableColumn", "id", strconv.Itoa(w.lastID+1), "name", w.name))
		}
	}
	p.print(token)
	return nil
}
