package xlsx

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// section matches one of a number format's parts, with the semicolon that ends it.
	section        = regexp.MustCompile(`(?:"[^"]*"|[\\_*].|[^;])*(?:;|$)`)
	literalOrPlace = regexp.MustCompile(literals.String() + `|\?`)
	condition      = regexp.MustCompile(`^((?:\[[^\]<=>]*\])*)\[([<=>]+)(-?[\d.]+)\]`)
)

// forNumber returns a format in which excelize shows a number as Excel does in this one.
func (f format) forNumber(number string) format {
	f = f.section(number)
	// excelize drops the text around General, and prints a zero for a place that is to stay blank.
	if !strings.Contains(f.code, "General") && (number != "0" || !strings.Contains(f.code, "?")) {
		return f
	}
	f.code = literalOrPlace.ReplaceAllStringFunc(f.code, func(token string) string {
		switch {
		case token == "General" && integer.MatchString(number):
			return "0"
		case token == "General":
			return "0.#########"
		case token == "?" && number == "0":
			return ""
		}
		return token
	})
	return f
}

// section returns the part of a format that applies to a number, where excelize would pick the wrong one:
// it knows no section for zero, and no conditions, which Excel's own formats for phone numbers and postcodes have.
func (f format) section(number string) format {
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || !strings.Contains(f.code, ";") || value != 0 && !strings.ContainsAny(f.code, "<=>") {
		return f
	}
	sections := section.FindAllString(f.code, 3)
	hasConditions := false
	for i, code := range sections {
		code = strings.TrimSuffix(code, ";")
		m := condition.FindStringSubmatch(code)
		switch {
		case m != nil && holds(value, m[2], m[3]):
			return format{code: m[1] + code[len(m[0]):]}
		case m != nil:
			hasConditions = true
		case hasConditions && (i == len(sections)-1 || value < 0), i == 2 && value == 0 && !strings.Contains(code, "@"):
			return format{code: code}
		}
	}
	return f
}

// holds reports whether a condition such as <= 999 is true of a value.
func holds(value float64, operator, operand string) bool {
	limit, _ := strconv.ParseFloat(operand, 64) // Excel saves only numbers there
	switch {
	case value < limit:
		return strings.Contains(operator, "<")
	case value > limit:
		return strings.Contains(operator, ">")
	}
	return strings.Contains(operator, "=")
}
