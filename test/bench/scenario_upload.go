package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"ringlet/test/rig"
)

// uploadScaling uploads a small recipient file and a large one as jobs, each into an empty embedded store, with nothing pinned.
func uploadScaling(ctx context.Context, l *lab) ([]figure, error) {
	sizes := [2]int{l.links, l.memoryLinks}
	var runs [2]job
	for i, rows := range sizes {
		var err error
		if runs[i], err = l.uploadIntoEmptyStore(ctx, rows); err != nil {
			return nil, err
		}
	}
	small, large := runs[0], runs[1]
	growth := float64(sizes[1]) / float64(sizes[0])
	against := fmt.Sprintf("for an upload of %s rows against %s", whole(float64(sizes[1])), whole(float64(sizes[0])))
	return []figure{{
		name:  "The server's CPU " + against,
		value: fmt.Sprintf("%.1f×", large.serverCPU/small.serverCPU),
		detail: fmt.Sprintf("%.1f s and %.1f s until it is idle; %.1f s and %.1f s by the clock",
			large.serverCPU, small.serverCPU, large.seconds, small.seconds),
	}, {
		name:   "The server's peak memory " + against,
		value:  fmt.Sprintf("%.1f×", large.serverMiB/small.serverMiB),
		target: fmt.Sprintf("at most %.0f×", growth),
		missed: large.serverMiB/small.serverMiB > growth,
		detail: fmt.Sprintf("%.0f MiB and %.0f MiB", large.serverMiB, small.serverMiB),
	}}, nil
}

func (l *lab) uploadIntoEmptyStore(ctx context.Context, rows int) (run job, err error) {
	node, err := l.newNode()
	if err != nil {
		return run, err
	}
	defer os.RemoveAll(node.Home)
	defer l.stopServers()
	if err := l.start(node); err != nil {
		return run, err
	}
	file, sender := io.Pipe()
	defer file.Close()
	go func() {
		w := bufio.NewWriter(sender)
		l.writeRecipients(w, rows)
		sender.CloseWithError(w.Flush())
	}()
	began := time.Now()
	upload, err := node.Upload("tag=upload", file)
	for err == nil && upload.State == "running" && ctx.Err() == nil {
		done := upload.Done
		upload, err = node.AwaitJob(upload.ID, func(j rig.Job) bool { return j.Done > done+rows/20 })
	}
	if err != nil {
		return run, err
	}
	if upload.Changed != rows {
		return run, fmt.Errorf("the upload of %d rows ended as %+v", rows, upload)
	}
	run.seconds = time.Since(began).Seconds()
	err = run.followServer(node)
	return run, err
}

func (l *lab) writeRecipients(w io.Writer, rows int) {
	destination := fmt.Sprintf(l.destinationFormat(), 0, 0, 0)
	fmt.Fprintln(w, "Phone,Message ID,URL")
	for i := range rows {
		fmt.Fprintf(w, "+1555%07d,m-%[1]d,%s\n", i, destination)
	}
}
