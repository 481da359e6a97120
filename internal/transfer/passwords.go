package transfer

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"ringlet/internal/transfer/option"
)

// An import sets no password, since a cell may hold a hash or a flag just as well. A link that had one comes in disabled.

// hiddenPassword stands for a password in a result. It counts as one if the row is imported again.
const hiddenPassword = "(removed)"

func isPasswordName(word string) bool {
	return strings.HasSuffix(word, "password") && word != "haspassword" || isOneOf(word, "passwordhash passcode passphrase secretkey secret")
}

// passwordColumns lists the columns that may hold passwords or their hashes, whether or not they are turned off.
func (l *layout) passwordColumns() (columns []int) {
	for i, word := range l.allWords {
		if isPasswordName(word) && i != l.at[longURL] {
			columns = append(columns, i)
		}
	}
	return columns
}

// HasPasswords reports whether a column may hold passwords.
func (f *File) HasPasswords() bool { return len(f.layout.passwordColumns()) > 0 }

// warnOfPasswords says what becomes of a column of passwords, where its rows do not.
func (f *File) warnOfPasswords(job *Job) {
	l := f.layout
	line := max(f.table.HeaderLine, 1)
	for _, i := range l.passwordColumns() {
		if l.words[i] != "" && l.fieldAt(i) == "" {
			job.Warning(line, fmt.Errorf("the links will not ask for the passwords in the column %.60q; an import sets none", l.header[i]))
		}
		if job.HidePasswords {
			job.Warning(line, fmt.Errorf("the file that you get back is CSV, and lacks the passwords in the column %.60q", l.header[i]))
		}
	}
}

// mayBeLinksPassword holds for the names that a recipient file may give to a link's password as well as to a person's.
func mayBeLinksPassword(word string) bool { return isOneOf(word, "password haspassword linkpassword") }

// findUndecided lists the columns of a recipient file that may be meant to protect the links, and that no option names.
func (l *layout) findUndecided(use []string) {
	for _, c := range l.restricted {
		if c.isPassword && !l.isAmong(c.column, use) {
			l.undecided = append(l.undecided, c.column)
		}
	}
}

// CheckPasswords refuses a recipient file with passwords, unless the options say whose they are. A guess would give
// either open links or dead ones. If such a column first appears late in a stream, its rows get disabled links.
func (f *File) CheckPasswords(ctx context.Context) error {
	if len(f.layout.undecided) == 0 {
		return nil
	}
	if err := f.scan(ctx); err != nil {
		return err
	}
	for _, i := range f.layout.undecided {
		if f.survey.undecided[i] {
			return option.Errorf("the column %.60q may be meant to protect the links, but a file sets no password; "+
				"name it with %s for links that are open to everyone, or with %s for links that are disabled until you give them one",
				f.layout.header[i], option.Ignore, option.Use)
		}
	}
	return nil
}

// warnOfLostPassword follows a row whose link had a password, unless that link is here and has one.
func (m *importer) warnOfLostPassword(line int, l *planned) {
	stored := orZero(l.result.Link)
	if l.passwordColumn == "" || stored.HasPassword {
		return
	}
	fate, advice := "so it comes in disabled", "to turn it on safely, give it a password in the same step"
	flags := "--ask-password --enable"
	switch {
	case l.result.Status == http.StatusCreated:
	case !stored.Disabled:
		return // the warning about any link that should be disabled says so
	default:
		fate = "so it stays disabled"
	}
	if l.wasClosed {
		advice, flags = "before you ever turn it on, give it one", "--ask-password"
	}
	target := pasteable(stored.ShortURL)
	if m.DryRun && l.Code == "" {
		target = "CODE"
	}
	m.Warning(line, fmt.Errorf(`the link %.100q had a password (%.60s), which no import carries over, %s; %s: "ringlet link edit %s %s"`,
		cmp.Or(l.Code, l.LongURL), l.passwordColumn, fate, advice, target, flags))
}
