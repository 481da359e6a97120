package transfer

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"
)

// The sum is that of the keys which earlier releases gave these rows.
func TestRowsOfAWorkbookKeepTheirKeys(t *testing.T) {
	b := newTestBook(t)
	b.row(1, "URL", "Customer ID")
	when := time.Date(2024, 2, 1, 18, 5, 59, 0, time.UTC)
	line := 1
	for _, value := range []any{
		42, -7, 0, 0.125, 1234.5, 0.1 + 0.7, 1.0 / 3, 1e-9, 1e21, 612345678, 12345678901, 4915112345678, 123456789012.5,
		int64(1234567890123456789), int64(1234567890123450000), when, "007", "text", true,
	} {
		for _, format := range []any{
			nil, 0, 1, 4, 9, 11, 14, 18, 20, 22, 31, 44, 46, 49, "General", "00000", `\+0`, `"C-"0000`, `00000\-0000`,
			`0#" "##" "##" "##" "##`, "dd/mm/yyyy", "h:mm;@", `#,##0.00\ "€"`, `"ID-"@`,
		} {
			line++
			b.row(line, "https://a.test/", value)
			if format != nil {
				b.format(fmt.Sprint("B", line), format)
			}
		}
	}
	for shown, target := range map[int][2]string{
		1: {"https://a.test", "https://a.test/"},
		2: {"www.a.test/offer", "http://www.a.test/offer"},
		3: {"https://a.test/offer", "https://a.test/offer?token=1"},
	} {
		b.row(line+shown, target[0])
		b.link(fmt.Sprint("A", line+shown), target[1])
	}
	keys := sha256.New()
	for _, row := range importBook(t, b.bytes()).sent {
		fmt.Fprintln(keys, row.Key)
	}
	if got := fmt.Sprintf("%x", keys.Sum(nil)[:8]); got != "f4f9dc1e4317793e" {
		t.Errorf("the keys have changed, to %s: workbooks that were imported before would get new links", got)
	}
}
