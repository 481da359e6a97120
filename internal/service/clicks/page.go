package clicks

import (
	"slices"
	"strings"

	"ringlet/internal/link"
)

// Page returns what a destination counts under for a tag or a workspace: the URL without its query and fragment, which
// often differ for each recipient. If sides of the link's split share that page, it keeps the parts that tell them apart.
func Page(url string, split []link.Side) string {
	page := bare(url)
	if len(split) == 0 || page == url {
		return page
	}
	sides := slices.DeleteFunc(slices.Clone(split), func(side link.Side) bool { return bare(side.URL) != page })
	if len(sides) < 2 {
		return page
	}
	sidesWith := map[string]int{}
	for _, side := range sides {
		for _, part := range slices.Compact(slices.Sorted(slices.Values(partsOf(side.URL)))) {
			sidesWith[part]++
		}
	}
	var kept strings.Builder
	for _, part := range partsOf(url) {
		if 0 < sidesWith[part] && sidesWith[part] < len(sides) {
			kept.WriteString(part)
		}
	}
	if query, found := strings.CutPrefix(kept.String(), "&"); found {
		return page + "?" + query
	}
	return page + kept.String()
}

// bare cuts off a URL's query and fragment.
func bare(url string) string {
	url, _, _ = strings.Cut(url, "?")
	url, _, _ = strings.Cut(url, "#")
	return url
}

// partsOf returns a URL's parameters, each after an "&", and then its fragment after a "#".
func partsOf(url string) (parts []string) {
	url, fragment, hasFragment := strings.Cut(url, "#")
	if _, query, hasQuery := strings.Cut(url, "?"); hasQuery {
		for parameter := range strings.SplitSeq(query, "&") {
			parts = append(parts, "&"+parameter)
		}
	}
	if hasFragment {
		parts = append(parts, "#"+fragment)
	}
	return parts
}
