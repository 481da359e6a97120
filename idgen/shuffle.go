package idgen

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
)

// rounds must be even, so that the halves end up where they began.
const rounds = 10

// shuffle is a keyed permutation of [first, first+left*right): a Feistel
// network whose halves are numbers below left and right. Every range of codes
// is such a product, so no result falls outside it and none needs a second try.
type shuffle struct {
	cipher      cipher.Block
	length      int // of the codes; gives each range its own permutation
	first       int64
	left, right uint64
}

func (s *shuffle) forward(n int64) int64 {
	var block [aes.BlockSize]byte
	l, r := s.split(n)
	size, other := s.left, s.right
	for round := range rounds {
		l, r = r, (l+s.mix(&block, round, r)%size)%size
		size, other = other, size
	}
	return s.join(l, r)
}

func (s *shuffle) backward(n int64) int64 {
	var block [aes.BlockSize]byte
	l, r := s.split(n)
	size, other := s.right, s.left
	for round := rounds - 1; round >= 0; round-- {
		l, r = (r+size-s.mix(&block, round, l)%size)%size, l
		size, other = other, size
	}
	return s.join(l, r)
}

// mix is the round function. The caller lends it block, which escapes to the
// heap, so that a code costs one allocation for it and not one a round.
func (s *shuffle) mix(block *[aes.BlockSize]byte, round int, half uint64) uint64 {
	*block = [aes.BlockSize]byte{byte(s.length), byte(round)}
	binary.BigEndian.PutUint64(block[8:], half)
	s.cipher.Encrypt(block[:], block[:])
	return binary.BigEndian.Uint64(block[:8])
}

func (s *shuffle) split(n int64) (l, r uint64) {
	offset := uint64(n - s.first)
	return offset / s.right, offset % s.right
}

func (s *shuffle) join(l, r uint64) int64 {
	return s.first + int64(l*s.right+r)
}
