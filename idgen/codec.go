package idgen

import (
	"crypto/aes"
	"fmt"
)

// KeySize is the length in bytes of a [Codec]'s key.
const KeySize = 32

// Codec converts between IDs and codes. It is safe for concurrent use.
type Codec struct {
	seven, nine, ten shuffle
}

// NewCodec returns the codec for a key of [KeySize] random bytes. All
// generators of a deployment must use one key for good: under two keys,
// different IDs can have the same code.
func NewCodec(key []byte) (*Codec, error) {
	if len(key) != KeySize {
		return nil, fmt.Errorf("the code key has %d bytes: it must have %d", len(key), KeySize)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, fmt.Errorf("prepare the code key: %w", err)
	}
	return &Codec{
		seven: shuffle{cipher: block, length: 7, left: pow3, right: pow4},
		nine:  shuffle{cipher: block, length: 9, left: pow4, right: pow5},
		ten:   shuffle{cipher: block, length: 10, first: pow9, left: 61 * pow4, right: pow5},
	}, nil
}

// Encode returns the code for id, or an error naming the field that is out of
// range. Time is cut to the millisecond; a compact ID's Worker and Time are ignored.
func (c *Codec) Encode(id ID) (string, error) {
	n, err := id.number()
	if err != nil {
		return "", err
	}
	return c.format(id.Style, n), nil
}

func (c *Codec) format(style Style, n int64) string {
	s := &c.nine
	switch {
	case style == Compact:
		s = &c.seven
	case n >= pow9:
		s = &c.ten
	}
	return formatBase62(s.forward(n), s.length)
}

// Decode returns the ID that encodes to code, if there is one. Any 7 or 9
// Base62 digits decode, so success does not mean that the code was issued.
func (c *Codec) Decode(code string) (ID, bool) {
	n, ok := parseBase62(code)
	switch {
	case !ok:
		return ID{}, false
	case len(code) == c.seven.length:
		return compactID(c.seven.backward(n)), true
	case len(code) == c.nine.length:
		return snowflakeID(c.nine.backward(n)), true
	case len(code) == c.ten.length && n >= c.ten.first:
		return snowflakeID(c.ten.backward(n)), true
	default:
		return ID{}, false
	}
}
