package useragent

import (
	"strings"
	"unsafe"

	"github.com/maypok86/otter/v2"
)

// maxCached is more than the headers that are common at one time.
const maxCached = 8192

// Cache is a [Classifier] that remembers its answers. It is safe for concurrent use.
type Cache struct {
	classifier *Classifier
	classes    *otter.Cache[string, *Class]
}

// NewCache returns an empty Cache.
func NewCache() *Cache {
	options := &otter.Options[string, *Class]{MaximumSize: maxCached, Executor: func(upkeep func()) { upkeep() }}
	return &Cache{classifier: New(), classes: otter.Must(options)}
}

// Classify returns the class of a User-Agent header, which the caller must not change. It allocates only for a new one.
func (c *Cache) Classify(agent []byte) *Class {
	text := unsafe.String(unsafe.SliceData(agent), min(len(agent), maxLength))
	class, known := c.classes.GetIfPresent(text)
	if !known {
		class = new(c.classifier.Classify(text))
		c.classes.Set(strings.Clone(text), class)
	}
	return class
}
