// Package rig runs real Ringlet processes for tests and benchmarks.
//
// It knows the product only as a user does: by its flags, routes and log
// lines. Everything returns errors, so that programs can use it too; the
// helpers that take a [testing.TB] add clean-up and show logs on failure.
package rig
