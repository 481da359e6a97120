//go:build !linux

package rig

import "os/exec"

// dieWithParent does nothing: only Linux has a signal for a parent's death.
func dieWithParent(*exec.Cmd) {}

// awaitStop does nothing: only on Linux can Go wait for a child without reaping it.
func awaitStop(int) error { return nil }
