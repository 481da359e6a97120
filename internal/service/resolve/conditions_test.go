package resolve

import (
	"testing"

	"ringlet/internal/link"
)

func TestLinksShareOnlyEqualConditions(t *testing.T) {
	rule := func(url, country string) link.Rule {
		return link.Rule{Destination: link.Destination{URL: url}, Conditions: &link.Conditions{Countries: []string{country}}}
	}
	shared := newConditions()
	first := shared.share([]link.Rule{rule("a", "DE")})
	given := []link.Rule{rule("b", "DE"), rule("c", "FR")}
	second := shared.share(given)
	if second[0].Conditions != first[0].Conditions || second[0].URL != "b" || second[1].Countries[0] != "FR" {
		t.Errorf("%+v after %+v", second, first)
	}
	if given[0].Conditions == first[0].Conditions {
		t.Error("the record's own rules were changed")
	}
}
