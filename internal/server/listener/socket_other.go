//go:build !linux

package listener

// calls is empty here, where package net makes them all.
type calls struct{}

func (*socket) bind() {}

func (*socket) sendAtOnce([]byte) int { return 0 }
