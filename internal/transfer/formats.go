package transfer

import (
	"slices"
	"strings"

	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/table"
)

// The formats that a header can show.
const (
	formatRinglet    = "Ringlet"
	formatBitly      = "Bitly"
	formatShlink     = "Shlink"
	formatYOURLS     = "YOURLS"
	formatDub        = "Dub"
	formatKutt       = "Kutt"
	formatPolr       = "Polr"
	formatLinks      = "links"
	formatRecipients = "recipients"
)

// recognise sets the format, and finds the columns that have a meaning only in it:
// Kutt's "address" is a code, but a customer's is not.
func (l *layout) recognise(sample []table.Row) {
	named := len(slices.DeleteFunc(slices.Clone(l.words), func(word string) bool { return word == "" }))
	switch {
	case l.has("code", "shorturl", "longurl", "createdat", "redirect"):
		l.format = formatRinglet
		l.workspace = l.find("workspace")
	case l.has("shortcode", "longurl"), l.has("shortcode", "originalurl", "maxvisits"), l.has("shorturl", "longurl", "visitssummary"):
		l.format = formatShlink
		l.nested = !l.anyIn(sample, l.find("meta"), func(text string) bool { return !cell.Blank(text) && text[0] != '{' })
	case l.has("address", "target") && (named == 2 || l.hasAny("link", "visitcount", "banned", "expirein")):
		l.format = formatKutt
		l.at[code], l.at[shortURL] = l.find("address"), l.find("link")
	case l.has("source", "target") && (l.has("hits") || l.anyIn(sample, l.find("source"), isPath)):
		l.format = formatYOURLS
		l.at[code] = l.find("source")
		l.pathCodes = true
	case l.has("keyword", "url") && (named == 2 || l.hasAny("timestamp", "ip", "clicks")),
		l.has("shorturl", "url", "timestamp", "ip") && !l.hasOtherColumns():
		l.format = formatYOURLS
		l.at[longURL] = l.find("url")
	case l.has("shortlink", "destinationurl"):
		l.format = formatDub
	case l.has("domain", "key", "url") && (named == 3 || l.hasAny("shortlink", "clicks", "archived", "expiredurl", "projectid")):
		l.format = formatDub
		l.at[code], l.at[longURL] = l.find("key"), l.find("url")
	case l.has("shorturl", "longurl") && l.hasAny("isdisabled", "secretkey", "iscustom") && !l.anyIn(sample, l.find("shorturl"), hasSlash):
		l.format = formatPolr
		l.at[code], l.at[shortURL] = l.find("shorturl"), absent
	case l.hasAny("link", "bitlink") && l.hasAny("destinationurl", "longurl") && !l.has("shorturl") && l.hasSignOfBitly():
		l.format = formatBitly
		l.at[shortURL] = l.find("bitlink", "link")
	default:
		l.format = formatLinks
	}
}

func (l *layout) hasSignOfBitly() bool {
	return !l.hasOtherColumns() || l.at[customURLs] != absent || l.has("id", "archived") ||
		l.hasAny("bitlink", "datecreated", "engagements", "deeplinks", "dynamicrouting")
}

func (l *layout) hasAny(words ...string) bool { return l.find(words...) != absent }

func isPath(text string) bool { return strings.HasPrefix(text, "/") }

func hasSlash(text string) bool { return strings.Contains(text, "/") }

// findNested returns the column and the member in which Shlink's API has a field, or absent.
func (l *layout) findNested(f field) (column int, member string) {
	switch {
	case !l.nested:
	case f == expiresAt:
		return l.find("meta"), "validUntil"
	case f == startsAt:
		return l.find("meta"), "validSince"
	case f == maxClicks:
		return l.find("meta"), "maxVisits"
	case f == clicks:
		return l.find("visitssummary"), "total"
	}
	return absent, ""
}

// forwardsQuery reports whether the product adds a visit's query to the destination, unless a link says otherwise.
func (l *layout) forwardsQuery() bool { return l.format == formatShlink || l.format == formatDub }

// lacks says what the product knows of its links that this file has no column for, or is empty for a file of no product.
func (l *layout) lacks() string {
	missing := []string{"the history of clicks"}
	need := func(present bool, what string) {
		if !present {
			missing = append(missing, what)
		}
	}
	fuller := ""
	switch l.format {
	case formatBitly:
		need(l.at[clicks] != absent, "click totals")
		need(l.at[tags] != absent, "tags")
		need(l.at[expiresAt] != absent, "expiries")
		need(l.has("deeplinks"), "deep links")
	case formatShlink:
		need(l.at[startsAt] != absent, "start times")
		need(l.at[expiresAt] != absent, "expiries")
		need(l.at[maxClicks] != absent, "limits on visits")
		need(len(l.ruleColumns) > 0, "redirect rules")
		if l.at[expiresAt] == absent {
			fuller = "with --from shlink, or the JSON of its GET /rest/v3/short-urls?itemsPerPage=-1,"
		}
	case formatDub:
		need(l.at[title] != absent, "titles")
		need(l.at[expiresAt] != absent, "expiries")
		need(l.has("password"), "passwords")
		need(l.has("disabledat"), "marks on disabled links")
		need(l.has("geo"), "targets by country or device")
		if !l.has("password") {
			fuller = "the JSON of Dub's GET /links?showArchived=true"
		}
	case formatYOURLS:
		need(l.at[title] != absent, "titles")
		need(l.at[createdAt] != absent, "creation times")
		missing = append(missing, "any passwords or expiries that plugins set")
	case formatKutt:
		need(l.at[expiresAt] != absent, "expiries")
		need(l.has("password"), "passwords")
	case formatPolr:
		need(l.has("secretkey"), "secret keys")
	default:
		return ""
	}
	text := "this export of " + l.format + " lacks " + inWords(missing)
	if fuller != "" {
		text += "; links that had ended or were closed will work again, unless you import " + fuller + " instead"
	}
	return text
}

// inWords joins a list as a sentence does.
func inWords(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
