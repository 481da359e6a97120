package cli

import (
	"strings"
	"testing"
)

func TestTableAlignsByColumns(t *testing.T) {
	var out strings.Builder
	rows := table{out: &out}
	rows.row("春の", "wide")
	rows.row("e\u0301", "combining")
	rows.row("", "empty")
	const want = "春の  wide\n" + "e\u0301     combining\n" + "-     empty\n"
	if err := rows.flush(); err != nil || out.String() != want {
		t.Errorf("got %q, %v", &out, err)
	}
}
