package xlsx

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/efp"
)

const (
	// maxFormulaBytes and maxValueBytes are about Excel's own limits.
	maxFormulaBytes = 8 << 10
	maxValueBytes   = 32 << 10
)

// A formula is a cell's. Of the cells that share one in a group, only the first has its text.
type formula struct{ text, group string }

// A placedFormula is a formula's text and the cell for which it was written.
type placedFormula struct {
	text         string
	column, line int
}

func callsHyperlink(formula string) bool {
	return strings.Contains(strings.ToUpper(formula), "HYPERLINK(")
}

// formulaLink works out the target of a HYPERLINK formula, since a file keeps only the text that it shows.
// It knows the usual ways to put a URL together. excelize's calculator would need the whole workbook in memory.
func (s *Sheet) formulaLink(ctx context.Context, source placedFormula, row *Row, c *Cell) (_ Hyperlink, ok bool) {
	e := evaluator{sheet: s, row: row, right: c.Column - source.column, down: row.Line - source.line}
	args, isWhole, err := e.hyperlinkArguments(source.text)
	if err == nil && len(args) == 0 {
		return Hyperlink{}, false
	}
	var link Hyperlink
	if err == nil {
		link.Target, err = e.value(ctx, args[0])
		label, labelErr := e.value(ctx, args[len(args)-1])
		link.Label = label
		showsTarget := slices.Equal(args[0], args[len(args)-1])
		switch {
		case isWhole && showsTarget && c.kind == textCell:
			link.Target, err = c.Text, nil
		case isWhole:
		// Inside an IF or the like, only the cell's text tells whether the link was made.
		case labelErr == nil && c.Text != "" && label != c.Text:
			return Hyperlink{}, false
		case labelErr != nil, c.Text == "":
			err = errors.New("a condition")
		}
	}
	if err != nil && c.Text == "" && c.storedType == "str" {
		return Hyperlink{}, false // the formula has left the cell empty
	}
	if err != nil {
		const advice = "work out the URL in a column of its own, and use that column"
		return Hyperlink{Fault: fmt.Sprintf("is a HYPERLINK formula with %v, so its target is not known; %s", err, advice)}, true
	}
	return link, link.Target != "" && link.Target[0] != '#'
}

// evaluator works out parts of one cell's formula. Its errors name what it cannot follow.
type evaluator struct {
	sheet *Sheet
	row   *Row
	// right and down say how far the cell is from the one for which the formula was written.
	right, down int
}

// tableColumn is how a file spells [@Name], a table's cell in the formula's own row.
var tableColumn = regexp.MustCompile(`[\pL\d_.]+\[\[#This Row\],\[([^\]]+)\]\]`)

// hyperlinkArguments returns the arguments of a formula's call of HYPERLINK, and whether that call is all of the formula.
func (e *evaluator) hyperlinkArguments(formula string) (args [][]efp.Token, isWhole bool, err error) {
	if len(formula) > maxFormulaBytes {
		return nil, false, errors.New("too much text")
	}
	if strings.Contains(formula, "[#This Row]") {
		formula = tableColumn.ReplaceAllStringFunc(formula, func(name string) string {
			if column := slices.Index(e.sheet.header, tableColumn.FindStringSubmatch(name)[1]); column >= 0 {
				return "$" + cellName(column, e.row.Line-e.down)
			}
			return name
		})
	}
	defer func() {
		if recover() != nil { // efp trusts a formula to be whole
			err = errors.New("a mistake")
		}
	}()
	parser := efp.ExcelParser()
	tokens := parser.Parse(formula)
	isCall := func(t efp.Token) bool { return t.TType == efp.TokenTypeFunction && functionName(t) == "HYPERLINK" }
	start := slices.IndexFunc(tokens, isCall)
	if start < 0 {
		return nil, false, nil
	}
	if slices.ContainsFunc(tokens[start+1:], isCall) {
		return nil, false, errors.New("several links")
	}
	args, rest := arguments(tokens[start+1:])
	return args, start == 0 && len(rest) == 0, nil
}

func functionName(t efp.Token) string { return strings.TrimPrefix(strings.ToUpper(t.TValue), "_XLFN.") }

// arguments splits the tokens after an opening bracket at their commas, and returns those after the closing one too.
func arguments(tokens []efp.Token) (args [][]efp.Token, rest []efp.Token) {
	depth, start := 0, 0
	for i, t := range tokens {
		switch {
		case t.TSubType == efp.TokenSubTypeStart:
			depth++
		case t.TSubType == efp.TokenSubTypeStop && depth > 0:
			depth--
		case t.TSubType == efp.TokenSubTypeStop:
			return append(args, tokens[start:i]), tokens[i+1:]
		case t.TType == efp.TokenTypeArgument && depth == 0:
			args = append(args, tokens[start:i])
			start = i + 1
		}
	}
	return append(args, tokens[start:]), nil
}

// value works out texts, cells and calls that are joined with &.
func (e *evaluator) value(ctx context.Context, tokens []efp.Token) (string, error) {
	var all strings.Builder
	for len(tokens) > 0 {
		t := tokens[0]
		tokens = tokens[1:]
		var part string
		var err error
		switch t.TSubType {
		case efp.TokenSubTypeConcatenation:
		case efp.TokenSubTypeText, efp.TokenSubTypeNumber:
			part = t.TValue
		case efp.TokenSubTypeRange:
			part, err = e.reference(ctx, t.TValue)
		case efp.TokenSubTypeStart:
			var args [][]efp.Token
			args, tokens = arguments(tokens)
			part, err = e.call(ctx, functionName(t), args)
		default:
			err = fmt.Errorf("%.20q", t.TValue)
		}
		if err != nil {
			return "", err
		}
		all.WriteString(part)
		if all.Len() > maxValueBytes {
			return "", errors.New("too much text")
		}
	}
	return all.String(), nil
}

// call works out a function, or with no name the inside of brackets.
func (e *evaluator) call(ctx context.Context, name string, args [][]efp.Token) (string, error) {
	if name == "" || name == "CONCAT" || name == "CONCATENATE" {
		return e.value(ctx, slices.Concat(args...))
	}
	text, err := e.value(ctx, args[0])
	switch {
	case name == "ENCODEURL":
		return strings.ReplaceAll(url.QueryEscape(text), "+", "%20"), err
	case name == "LOWER":
		return strings.ToLower(text), err
	case name == "UPPER":
		return strings.ToUpper(text), err
	case name == "TRIM":
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' }), " "), err
	case name == "TEXT" && len(args) == 2:
		code, codeErr := e.value(ctx, args[1])
		if _, notNumber := strconv.ParseFloat(text, 64); len(code) <= maxCodeBytes {
			return e.sheet.book.formats.apply(format{code: code}, text, notNumber == nil), errors.Join(err, codeErr)
		}
	}
	return "", fmt.Errorf("the function %.40s", name)
}
