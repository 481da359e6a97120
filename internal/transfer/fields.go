package transfer

import (
	"slices"
	"strings"

	"ringlet/internal/link"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/routing"
)

// A field is what a column can mean. It is an index into fields.
type field int

const (
	longURL field = iota
	code
	shortURL
	customURLs
	domain
	title
	tags
	ref
	expiresAt
	redirect
	createdAt
	clicks
	importedClicks
	clicksUsed
	// firstSetting and the fields after it are a link's settings.
	firstSetting
)

type fieldInfo struct {
	// name is the field's in the API.
	name string
	// names are the field's column names as [cell.Word] spells them, the likeliest first.
	names []string
	// linkOnlyNames mean the field only in a file that is known to hold links.
	// A list of customers may have them too, so they are no sign of a file's format.
	linkOnlyNames []string
	isTime        bool
	// setting is zero before firstSetting.
	setting link.Setting
}

var fields = listFields()

// Other shorteners have rules of their own for these settings. A setting needs no entry in this file to be imported.
var (
	startsAt     = fieldNamed("startsat")
	forwardQuery = fieldNamed("forwardquery")
	rules        = fieldNamed("rules")
	split        = fieldNamed("split")
	maxClicks    = fieldNamed("maxclicks")
)

// limitNames are what other shorteners call maxClicks.
const limitNames = "maxvisits maxhits maxuses clicklimit clickslimit visitlimit"

func listFields() []fieldInfo {
	named := func(names, linkOnlyNames string) fieldInfo {
		return fieldInfo{names: strings.Fields(names), linkOnlyNames: strings.Fields(linkOnlyNames)}
	}
	all := []fieldInfo{
		longURL: named("longurl destinationurl originalurl targeturl redirecturl longlink originallink destinationlink "+
			"target destination", ""),
		code:       named("shortcode code keyword alias slug backhalf", ""),
		shortURL:   named("shorturl shortlink bitlink shortenedurl", ""),
		customURLs: named("customlink customlinks custombitlink custombitlinks", ""),
		domain:     named("domain", ""),
		title:      named("title description", ""),
		tags:       named("tags tag", ""),
		ref:        named("ref externalid reference messageid recipientid customerid", ""),
		expiresAt: named("expiresat expirein validuntil expirationdate",
			"metavaliduntil expirationat expireat expires expiry expiration expirydate expiredate expireson validto endsat enddate"),
		redirect: named("redirect", ""),
		createdAt: named("createdat datecreated created creationdate createddate createdon timestamp date",
			"createdtime creationtime dateadded insertedat"),
		clicks: named("clicks engagements visits hits visitcount visitscount totalclicks clickcount totalengagements",
			"visitssummarytotal totalvisits clickscount views"),
		importedClicks: named("importedclicks", ""),
		clicksUsed:     named("clicksused", ""),
	}
	for f, name := range strings.Fields("longUrl code shortUrl shortUrl domain title tags ref expiresAt redirect createdAt " +
		"importedClicks importedClicks clicksUsed") {
		all[f].name = name
	}
	all[expiresAt].isTime, all[createdAt].isTime = true, true

	otherNames := map[string]fieldInfo{
		"startsAt":    named("validsince", "metavalidsince startat starts startdate validfrom activefrom"),
		"fallbackUrl": named("expiredurl", ""),
		"maxClicks":   named(limitNames, "metamaxvisits"),
	}
	for _, setting := range link.AllSettings() {
		if setting.Secret {
			continue
		}
		info := otherNames[setting.Name]
		info.names = slices.Insert(info.names, 0, cell.Word(setting.Name))
		info.name = setting.Name
		info.isTime = setting.Kind == link.KindTime
		info.setting = setting
		all = append(all, info)
	}
	return all
}

// fieldNamed returns the field that has a name, or absent.
func fieldNamed(word string) field {
	return field(slices.IndexFunc(fields, func(info fieldInfo) bool { return slices.Contains(info.names, word) }))
}

// isHistory holds for the fields that describe a link's past. In a recipient file they would be about the person.
func (f field) isHistory() bool { return f == createdAt || f == clicks || f == importedClicks }

// isURLName reports whether a column may hold destinations, as "Offer URL" may.
func isURLName(word string) bool {
	if f := fieldNamed(word); f != absent {
		return f == longURL
	}
	return slices.Contains([]string{"website", "landingpage", "href", "links"}, word) ||
		word != "newshorturl" && (strings.HasSuffix(word, "url") || strings.HasSuffix(word, "link") || strings.HasPrefix(word, "url"))
}

// isLinkName reports whether a column is one that shorteners export.
func isLinkName(word string) bool {
	others := []string{"ip", "source", "address", "updatedat", "archived", "disabled", "status", "password", "banned"}
	return fieldNamed(word) != absent || isURLName(word) || slices.Contains(others, word)
}

// isLinkOnlyName reports whether a column has a meaning in a file that is known to hold links.
func isLinkOnlyName(word string) bool {
	return slices.ContainsFunc(fields, func(info fieldInfo) bool { return slices.Contains(info.linkOnlyNames, word) }) ||
		slices.ContainsFunc(restrictions, func(r restriction) bool { return r.named(word) }) ||
		slices.ContainsFunc(routing.Sources(), func(s routing.Source) bool { return s.Name == word }) || word == "testvariants"
}

// headerScore counts the names in a row that are known, if one of them is the destination's.
func (o *Options) headerScore(cells []string) (score int) {
	hasURL := false
	chosen := cell.Word(o.URLColumn)
	for _, name := range cells[:min(len(cells), 1000)] {
		if len(name) > 256 {
			continue
		}
		switch word := cell.Word(name); {
		case word == "":
		case word == chosen, isURLName(word):
			hasURL = true
			score++
		case isLinkName(word):
			score++
		}
	}
	if !hasURL {
		return 0
	}
	return score
}
