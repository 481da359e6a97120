package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// NPM returns a folder whose node_modules has a package, named with its version. Without npm it is as [Unavailable].
func NPM(t testing.TB, pkg string) string {
	t.Helper()
	return install(t, pkg, "npm", "install", "--no-save", "--no-audit", "--ignore-scripts", pkg, "--prefix")
}

// Pip returns a folder for PYTHONPATH that has some packages, named with their versions. Without pip it is as [Unavailable].
func Pip(t testing.TB, pkgs ...string) string {
	t.Helper()
	args := append([]string{"install", "--only-binary", ":all:", "--no-deps", "--no-compile"}, pkgs...)
	return install(t, strings.Join(pkgs, "+"), "pip3", append(args, "--target")...)
}

// install fills a folder in the user's cache once, by a command whose last argument is to be that folder.
func install(t testing.TB, name, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		Unavailable(t, "this test needs "+program+" on the PATH, to fetch "+name)
	}
	cache, err := os.UserCacheDir()
	Check(t, err)
	folder := filepath.Join(cache, "ringlet", name)
	if _, err := os.Stat(folder); err == nil {
		return folder
	}
	// Suites that run side by side may both get here, so only a whole folder gets the name.
	Check(t, os.MkdirAll(filepath.Dir(folder), 0o755))
	partial, err := os.MkdirTemp(filepath.Dir(folder), "partial-")
	Check(t, err)
	defer os.RemoveAll(partial)
	command := exec.Command(program, append(args, partial)...)
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	_ = os.Rename(partial, folder) // fails if another suite came first
	_, err = os.Stat(folder)
	Check(t, err)
	return folder
}
