package plant

import (
	"strings"
	"testing"
)

func TestEveryPlantFitsTheSource(t *testing.T) {
	for _, p := range All() {
		if _, text, err := p.Source(); err != nil || !strings.Contains(text, p.replacement) {
			t.Errorf("%s was not planted: %v", p.Name, err)
		}
	}
}

func TestDriftedSourceIsRefused(t *testing.T) {
	p := Plant{Name: "drifted", file: "go.mod", old: "no such line"}
	if _, err := p.Build("ringlet/cmd/ringlet", t.TempDir()); err == nil || !strings.Contains(err.Error(), "no longer fits") {
		t.Errorf("got %v", err)
	}
}
