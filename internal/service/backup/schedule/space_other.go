//go:build !linux && !darwin

package schedule

func diskSpace(string) (size, free uint64) { return 0, 0 }
