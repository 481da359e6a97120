package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// tick is the unit of CPU time in /proc, the same on every Linux that Go runs on.
const tick = 10 * time.Millisecond

// cpuTime returns the user and system time of all of a process's threads.
func cpuTime(pid int) (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	// Count fields from the end of the program's name, which may hold spaces.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	var user, system int64
	if _, err := fmt.Sscan(fields[11]+" "+fields[12], &user, &system); err != nil {
		return 0, fmt.Errorf("CPU time of process %d: %w", pid, err)
	}
	return time.Duration(user+system) * tick, nil
}

// peakResidentMiB returns the most memory that a process has ever had resident.
func peakResidentMiB(pid int) (float64, error) {
	return procMiB(fmt.Sprintf("/proc/%d/status", pid), "VmHWM")
}

func residentMiB(pid int) (float64, error) {
	return procMiB(fmt.Sprintf("/proc/%d/status", pid), "VmRSS")
}

func procMiB(file, name string) (float64, error) {
	kib, err := strconv.ParseFloat(strings.TrimSuffix(procValue(file, name), " kB"), 64)
	if err != nil {
		return 0, fmt.Errorf("%s in %s: %w", name, file, err)
	}
	return kib / 1024, nil
}

// procValue returns the value in the first "name: value" line of a file.
func procValue(file, name string) string {
	text, _ := os.ReadFile(file) // An unreadable file has no such line.
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return "unknown"
}

func inMemory(dir string) bool {
	kind, err := exec.Command("stat", "-f", "-c", "%T", dir).Output()
	return err == nil && strings.TrimSpace(string(kind)) == "tmpfs"
}
