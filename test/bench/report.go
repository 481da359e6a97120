package main

import (
	"fmt"
	"math"
	"os/exec"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize"
)

// A figure is one row of the report. It may have no target.
type figure struct {
	name, value, target, detail string
	missed                      bool
	// note goes below the table, and says where the method was another.
	note string
}

func report(figures []figure, m method, nginxPath string) string {
	var out strings.Builder
	out.WriteString("| measure | figure | target | result | detail |\n| --- | --- | --- | --- | --- |\n")
	for _, f := range figures {
		var result string
		switch {
		case f.missed:
			result = "**missed**"
		case f.target != "":
			result = "met"
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s | %s |\n", f.name, f.value, f.target, result, f.detail)
	}

	memory, _ := procMiB("/proc/meminfo", "MemTotal") // A gap in the description is no reason to lose the figures.
	fmt.Fprintf(&out, "\nHardware: %s, %d cores, %.0f GiB. Software: %s %s, %s, %s.\n",
		procValue("/proc/cpuinfo", "model name"), runtime.NumCPU(), memory/1024,
		firstLine("uname", "-sr"), runtime.GOARCH, runtime.Version(),
		strings.TrimPrefix(firstLine(nginxPath, "-v"), "nginx version: "))
	fmt.Fprintf(&out, "Method: the server on one core, `wrk -t1 -c64` on another, %s links, median of %d × %v.\n",
		whole(float64(m.links)), m.runs, m.duration)
	for _, f := range figures {
		if f.note != "" {
			out.WriteString(f.note + "\n")
		}
	}
	if full := fullMethod(); m.duration < full.duration || m.runs < full.runs || m.links < full.links || m.memoryLinks < full.memoryLinks ||
		m.campaignLinks < full.campaignLinks || m.rate < full.rate || m.scaleFrom < full.scaleFrom || m.scaleTo < full.scaleTo {
		out.WriteString("These settings are lighter than those the targets are set for.\n")
	}
	return out.String()
}

func firstLine(name string, args ...string) string {
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		return "unknown"
	}
	line, _, _ := strings.Cut(string(out), "\n")
	return line
}

func whole(n float64) string { return humanize.Comma(int64(math.Round(n))) }
