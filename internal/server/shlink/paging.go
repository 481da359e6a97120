package shlink

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// paging picks a page. A size below 1 is all items.
type paging struct{ number, size int }

func readPaging(query *fields, defaultSize int) paging {
	p := paging{number: *cmp.Or(query.number("page"), new(1)), size: *cmp.Or(query.number("itemsPerPage"), &defaultSize)}
	if p.number < 0 {
		query.fail("page", "must be 1 or more")
	}
	p.number = max(p.number, 1)
	return p
}

// cutPage returns a page's items, and Shlink's description of it.
func cutPage[T any](p paging, items []T) (page []T, pagination object) {
	if p.size < 1 {
		p.size = max(len(items), 1)
	}
	start := min(int64(p.number-1)*int64(p.size), int64(len(items)))
	page = items[start:]
	page = page[:min(p.size, len(page))]
	return page, object{
		"currentPage": p.number, "pagesCount": 1 + max(len(items)-1, 0)/p.size, "itemsPerPage": p.size,
		"itemsInCurrentPage": len(page), "totalItems": len(items),
	}
}

func showPage[T, S any](page []T, pagination object, show func(T) S) object {
	data := make([]S, len(page))
	for i, item := range page {
		data[i] = show(item)
	}
	return object{"data": data, "pagination": pagination}
}

// order is the field that a list is ordered by, and how that compares two items.
type order[T any] struct {
	field   string
	compare func(a, b T) int
}

// readOrder reads orderBy: a field, and then -ASC, -DESC or neither.
func readOrder[T any](query *fields, usual string, byField map[string]func(a, b T) int) order[T] {
	field, direction, _ := strings.Cut(cmp.Or(query.text("orderBy"), usual), "-")
	compare := byField[field]
	switch {
	case compare == nil || direction != "" && direction != "ASC" && direction != "DESC":
		query.fail("orderBy", "must be one of %s, with -ASC or -DESC", strings.Join(slices.Sorted(maps.Keys(byField)), ", "))
	case direction == "DESC":
		return order[T]{field, func(a, b T) int { return compare(b, a) }}
	}
	return order[T]{field, compare}
}

func (o order[T]) byVisits() bool { return o.field == "visits" || o.field == "nonBotVisits" }

// compareText puts a before B, as most of Shlink's databases do.
func compareText(a, b string) int {
	return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
}
