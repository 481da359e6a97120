package routing

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"ringlet/client/wire"
)

type bitlyRule struct {
	LongURL string   `json:"long_url"`
	Country []string `json:"country_match"`
	Device  []string `json:"device_match"`
	OS      []string `json:"os_match"`

	Region     []string `json:"region_match"`
	NotRegion  []string `json:"region_exclude"`
	NotCountry []string `json:"country_exclude"`
	NotDevice  []string `json:"device_exclude"`
	NotOS      []string `json:"os_exclude"`
}

// bitlyRules reads the list dynamic_routing of Bitly's API.
func bitlyRules(text string) (rules []wire.Rule, err error) {
	var theirs []jsontext.Value
	if err := json.Unmarshal([]byte(text), &theirs); err != nil {
		return nil, err
	}
	for _, value := range theirs {
		var r bitlyRule
		unknown := json.Unmarshal(value, &r, json.RejectUnknownMembers(true))
		if unknown != nil || len(slices.Concat(r.Region, r.NotRegion, r.NotCountry, r.NotDevice, r.NotOS)) > 0 {
			err = errors.New("has a condition that Ringlet lacks")
			continue
		}
		when := wire.When{Country: orNil(r.Country), Device: orNil(r.Device), OS: orNil(r.OS)}
		rules = append(rules, wire.Rule{When: when, LongURL: r.LongURL})
	}
	return rules, err
}

// orNil makes an empty list no condition, as it is in Bitly.
func orNil(list []string) []string {
	if len(list) == 0 {
		return nil
	}
	return list
}
