//go:build !linux

package rig

import "os/exec"

// dieWithParent does nothing: only Linux has a signal for a parent's death.
func dieWithParent(*exec.Cmd) {}
