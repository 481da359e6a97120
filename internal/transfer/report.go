package transfer

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"ringlet/client/wire"
	"ringlet/internal/transfer/option"
)

// sendRepeats sends the links whose code an earlier row has. They wait for the earlier
// batches, and no two with one code go together, so the first good row always gets the code.
func (m *importer) sendRepeats(ctx context.Context, repeats []*planned) error {
	var rounds [][]*planned
	sent := map[address]int{}
	for _, l := range repeats {
		a := address{l.Domain, l.Code}
		if sent[a] == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[sent[a]] = append(rounds[sent[a]], l)
		sent[a]++
	}
	for _, round := range rounds {
		if err := m.send(ctx, round); err != nil {
			return err
		}
	}
	for _, l := range repeats {
		// A dry run stored nothing of the earlier row, so the server saw no clash.
		// And to a job, each link that it has made is new, however often it asks.
		isNew := l.result.Status == http.StatusCreated
		switch {
		case isNew && l.sameURL:
			l.result.Status = http.StatusOK
		case m.updates && l.sameURL && l.result.Status == http.StatusConflict:
			l.result = wire.BatchResult{Status: http.StatusOK} // the earlier row says what becomes of the link
		case isNew && m.DryRun, l.result.Status == http.StatusConflict && !l.sameURL:
			detail := fmt.Sprintf("code: %.100q is also on line %d, with another destination; remove one of the two", l.Code, l.firstLine)
			l.result = wire.BatchResult{Status: http.StatusConflict, Error: &wire.Problem{Detail: detail}}
		}
	}
	return nil
}

// linked follows each link that a row has.
func (m *importer) linked(e entry, l *planned) {
	m.warnOfLostPassword(e.Line, l)
	if l.result.Status == http.StatusOK {
		m.warnOfOtherSettings(e.Line, l)
	}
	if l.result.Stale && !m.warnedStale {
		m.warnedStale = true
		m.Warning(e.Line, fmt.Errorf("%s has been given another destination since this row was imported, and keeps that, as do "+
			"any such links below; to put the old one back, edit the links", orZero(l.result.Link).ShortURL))
	}
	if l.result.Outside && !m.warnedOutside {
		m.warnedOutside = true
		m.Warning(e.Line, option.Errorf("%s is there already, but not in this campaign, and stays as it is, as do any such links below; "+
			"check the tag, or for new links name their column with %s", orZero(l.result.Link).ShortURL, option.Ignore))
	}
	if m.preview != nil {
		m.preview.add(e, l)
	}
	if m.Linked != nil && l.firstLine == 0 {
		m.Linked(e.Line, &l.result)
	}
}

// leave follows each link that an update leaves as it is.
func (m *importer) leave(line int, l *planned) {
	m.Left++
	if m.Leaves != nil {
		m.Leaves(line, fmt.Errorf("the link %.100q stays as it is: %s", l.Code, l.result.Error.Detail))
	}
}

func (m *importer) report(e entry) error {
	for _, warning := range e.warnings {
		m.Warning(e.Line, warning)
	}
	if e.problem != nil {
		m.Failed++
		m.Problem(e.Line, e.problem)
	}
	var short string
	for _, l := range e.links {
		stored := orZero(l.result.Link)
		switch status := l.result.Status; {
		case status == http.StatusCreated:
			m.Created++
		case status == http.StatusOK && l.result.Updated && l.firstLine == 0:
			m.Updated++
		case status == http.StatusOK:
			m.Existing++
		case orZero(l.result.Error).Reason == wire.ReasonLeft:
			m.leave(e.Line, l)
			continue
		case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
			// A spent quota or a full disk is not this row's fault, and would fail all that follow.
			return &wire.Problem{Status: status, Detail: orZero(l.result.Error).Detail}
		default:
			m.Failed++
			m.Problem(e.Line, errors.New(orZero(l.result.Error).Detail))
			continue
		}
		m.linked(e, l)
		if short == "" && !m.DryRun {
			short = stored.ShortURL
		}
	}
	m.Rows++
	if m.out == nil {
		return nil
	}
	return m.out.row(m.out.cells(e.Row), short)
}
