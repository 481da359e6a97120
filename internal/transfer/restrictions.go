package transfer

import (
	"fmt"
	"slices"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/transfer/cell"
)

// A restriction is a way in which another shortener kept some visitors from a link's destination.
type restriction struct {
	// names are those of its columns, as [cell.Word] spells them.
	names string
	// applies reports whether a cell restricts its link.
	applies func(text string) bool
	// says completes "the link …".
	says string
	// staysLive, unless empty, says what becomes of a link that need not be disabled.
	staysLive string
	// onlyOfLinks is set for names that cannot be about a person, and so count in a recipient file too.
	onlyOfLinks bool
	// isPassword is set for what the link can have here too, but not from a file. It needs no says.
	isPassword bool
}

var restrictions = []restriction{
	{names: "password haspassword linkpassword passwordhash passwordprotected protected isprotected passcode",
		applies: isSet, isPassword: true},
	{names: "secretkey secret issecret private isprivate", applies: isSet, says: "needed a secret, which Ringlet does not ask for"},
	{names: "maxclicks metamaxvisits " + limitNames, applies: isLimit, onlyOfLinks: true,
		says: "has a limit in another column than the one that is read"},
	{names: "banned isbanned blocked isblocked suspended", applies: isSet, says: "was banned"},
	{names: "blockedurls", applies: hasTarget, says: "had a blocked destination"},
	{names: "deleted isdeleted deletedat", applies: isSet, says: "was deleted"},
	{names: "disabled isdisabled disabledat inactive paused", applies: isSet, says: "was disabled"},
	{names: "active isactive enabled isenabled", applies: isNo, says: "was disabled"},
	{names: "status state", applies: isClosed, says: "was not active"},
	{names: "hasredirectrules deeplinks dynamicrouting", applies: hasTarget,
		says: "sent some visitors elsewhere", staysLive: "and here leads all of them to its main destination"},
	{names: "status", applies: isUnknownStatus, says: "has a status that Ringlet does not know", staysLive: "which does not disable it"},
}

func (r restriction) named(word string) bool { return slices.Contains(strings.Fields(r.names), word) }

// isSet holds for anything but a no: a yes, a number, a time, a password or its hash.
func isSet(text string) bool {
	on, err := cell.Switch(text)
	return on || err != nil && !strings.HasPrefix(text, "0000-00-00") && !isOneOf(text, "public notset")
}

// isSecret is for a column that holds the secret itself, which may be any word.
func isSecret(text string) bool { return !slices.Contains([]string{"", "null", "NULL", `\N`}, text) }

func isOneOf(text, words string) bool { return slices.Contains(strings.Fields(words), cell.Word(text)) }

func isNo(text string) bool { return !cell.Blank(text) && !isSet(text) || isClosed(text) }

func isClosed(text string) bool {
	return isOneOf(text, `disabled deactivated inactive notactive deleted removed blocked banned suspended paused expired draft
		private locked protected passwordprotected off false no 0`)
}

func isUnknownStatus(text string) bool {
	const open = "active enabled live published public archived ok on true yes 1 301 302 307 308"
	return !cell.Blank(text) && !isClosed(text) && !isOneOf(text, open)
}

// isStopped holds for the states that a Ringlet export has no other column for.
func isStopped(state string) bool { return state == "blocked" || state == "domain-removed" }

// hasTarget holds for a yes, and for a URL or a list that has one.
func hasTarget(text string) bool {
	on, _ := cell.Switch(text) // anything else is no yes
	return on || strings.Contains(text, ":/") || strings.Contains(text, `:\/`) || strings.Contains(text, "app_uri_path")
}

type restrictedColumn struct {
	restriction
	column int
}

// findRestrictions lists the restricting columns. Unless the file is known to
// hold links, a password or a status may be a person's.
func (l *layout) findRestrictions(holdsLinks bool) {
	for _, r := range restrictions {
		for i, word := range l.words {
			isAboutLink := holdsLinks || r.onlyOfLinks || mayBeLinksPassword(word)
			if !r.named(word) || !isAboutLink || i == l.at[code] || i == l.at[longURL] || i == l.at[maxClicks] || l.isDerived(word) {
				continue
			}
			c := restrictedColumn{r, i}
			if l.holdsSecrets(word) {
				c.applies = isSecret
			}
			l.restricted = append(l.restricted, c)
		}
	}
	if state := slices.IndexFunc(l.words, l.isDerived); state != absent {
		stopped := restriction{applies: isStopped, says: "was blocked, or on a removed domain"}
		l.restricted = append(l.restricted, restrictedColumn{stopped, state})
	}
}

func (l *layout) holdsSecrets(word string) bool {
	return l.format == formatDub && word == "password" || l.format == formatPolr && word == "secretkey"
}

// isDerived holds for a column of Ringlet's own export that the server works out from the others.
func (l *layout) isDerived(word string) bool { return l.format == formatRinglet && word == "state" }

// closure says why a row's link must come in disabled.
type closure struct {
	// passwordColumn names the column that shows that the link had a password, if one does.
	passwordColumn string
	// wasClosed is set for any other reason.
	wasClosed bool
}

// restrict disables the row's link if it must be, and notes why.
func (r *rowReader) restrict(l *wire.ImportRow) {
	noted := false
	for _, c := range r.layout.restricted {
		name, word := r.layout.header[c.column], r.layout.words[c.column]
		text := cellAt(r.row.Cells, c.column)
		switch {
		case text == "" || !c.applies(cell.Trim(text)), r.wasClosed:
		case c.isPassword:
			r.passwordColumn = name
		case r.layout.format == formatRinglet && word == "disabled":
			r.wasClosed = true
		case c.staysLive == "":
			r.wasClosed = true
			r.notes = append(r.notes, fmt.Sprintf("%s (%.60s), so it comes in disabled", c.says, name))
		case word == "hasredirectrules" && l.Rules.Given:
		case word == "dynamicrouting" && strings.Contains(text, "long_url"): // read as rules
		case !noted:
			noted = true
			r.notes = append(r.notes, fmt.Sprintf("%s (%.60s), %s", c.says, name, c.staysLive))
		}
	}
	l.Disabled = r.closure != closure{}
}
