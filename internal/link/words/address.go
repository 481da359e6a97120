package words

import (
	"net/url"
	"strings"

	"golang.org/x/net/idna"
)

// maxPathLength is how many characters of a path are searched. It bounds the keys that a destination costs.
const maxPathLength = 200

// Address returns what is searched of a cleaned URL: its host without www, and the start of its path, as people write them.
func Address(cleaned string) string {
	if end := strings.IndexAny(cleaned, "?#"); end >= 0 {
		cleaned = cleaned[:end]
	}
	_, address, _ := strings.Cut(cleaned, ":")
	address = strings.TrimPrefix(address, "//")
	if label, rest, ok := strings.Cut(address, "."); ok && strings.EqualFold(label, "www") {
		address = rest
	}
	if len(address) <= maxPathLength && !strings.Contains(address, "%") && !strings.Contains(address, "xn--") {
		return address
	}
	host, path, _ := strings.Cut(address, "/")
	if name, err := idna.Punycode.ToUnicode(host); err == nil {
		host = name
	}
	// A percent sign that begins no escape is kept, and so are the escapes of its segment.
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if text, err := url.PathUnescape(segment); err == nil {
			segments[i] = text
		}
	}
	characters := []rune(strings.Join(segments, "/"))
	return host + "/" + string(characters[:min(len(characters), maxPathLength)])
}
