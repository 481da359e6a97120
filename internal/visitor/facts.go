package visitor

import (
	"encoding/binary"
	"net/netip"
	"strings"
	"unsafe"

	"github.com/cespare/xxhash/v2"
	"github.com/valyala/fasthttp"

	"ringlet/internal/visitor/useragent"
)

// Facts describe a visitor who has sent no request.
type Facts struct {
	Address           netip.Addr
	Country, Language string
	Class             useragent.Class
	Query             string
}

// Imagine returns the visitor that some facts describe.
func Imagine(f Facts) Visitor {
	return Visitor{
		Spelling: Spelling{GluedQuery: []byte(f.Query)}, class: &f.Class,
		address: f.Address, hasAddress: true, country: f.Country, hasCountry: true, language: f.Language, hasLanguage: true,
	}
}

// Class returns what the visitor's User-Agent says.
func (v *Visitor) Class() *useragent.Class {
	if v.class != nil {
		return v.class
	}
	if v.request == nil {
		return &useragent.Class{}
	}
	v.class = v.sources.Agents.Classify(v.Agent())
	return v.class
}

// Country returns an ISO code in capitals, or nothing. A trusted proxy's word comes before the country database.
func (v *Visitor) Country() string {
	if v.hasCountry || v.request == nil {
		return v.country
	}
	v.hasCountry = true
	v.country = v.sources.Places.ClaimedOrCountry(v.ClaimedCountry(), v.Address())
	return v.country
}

// Language returns the visitor's first choice, in any letter case, or nothing. The string points into the request.
func (v *Visitor) Language() string {
	if !v.hasLanguage {
		v.hasLanguage = true
		accepted := v.header("Accept-Language")
		v.language = firstChoice(unsafe.String(unsafe.SliceData(accepted), len(accepted)))
	}
	return v.language
}

// firstChoice returns the first of the languages with the highest weight. Unlike x/text's parser, it allocates nothing.
func firstChoice(accepted string) (best string) {
	// Weights have one digit before the point, so without their last zeros they compare as text.
	bestWeight := ""
	for entry := range strings.SplitSeq(accepted, ",") {
		language, parameter, _ := strings.Cut(entry, ";")
		language = strings.TrimSpace(language)
		_, weight, weighed := strings.Cut(parameter, "=")
		if !weighed && language != "" && bestWeight < "1" {
			return language
		}
		weight = strings.TrimRight(weight, "0. \t")
		if weight = strings.TrimSpace(weight); weight > bestWeight {
			best, bestWeight = language, weight
		}
	}
	return best
}

// HasParameter reports whether the visit's query gives a name that value. A preview's query is not the link's.
func (v *Visitor) HasParameter(name, value string) bool {
	if v.Preview {
		return false
	}
	if len(v.GluedQuery) > 0 {
		var glued fasthttp.Args
		glued.ParseBytes(v.GluedQuery)
		if hasParameter(&glued, name, value) {
			return true
		}
	}
	return len(v.Query()) > 0 && hasParameter(v.request.QueryArgs(), name, value)
}

func hasParameter(query *fasthttp.Args, name, value string) bool {
	for given, givenValue := range query.All() {
		if string(given) == name && string(givenValue) == value {
			return true
		}
	}
	return false
}

// Hash is the same for each visit from one address and browser, on every node of every release.
// It leaves out the second half of an IPv6 address, which devices change every day.
func (v *Visitor) Hash(seed uint64) uint64 {
	address := v.Address().Unmap()
	whole := address.As16()
	if address.Is6() {
		clear(whole[8:])
	}
	b := binary.BigEndian.AppendUint64(make([]byte, 0, 32), seed)
	b = binary.BigEndian.AppendUint64(b, xxhash.Sum64(v.Agent()))
	return xxhash.Sum64(append(b, whole[:]...))
}
