package domaincheck

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"ringlet/internal/link/destination"
	"ringlet/internal/service/probes"
	"ringlet/internal/transfer/upload"
)

// batchBytes is the most that the API takes in one batch.
const batchBytes = 10 << 20

func (t *target) checkLocation(ctx context.Context) Finding {
	const kib = destination.MaxBytes >> 10
	r := t.send(ctx, probes.LongLocation, nil)
	if r.answer == nil {
		return problem(Limits, "Links with long destinations fail: a Location header of %d KiB gets %s.", kib, r.describe()).
			withFix(`Let the proxy take 64 KiB of response headers. In nginx, add "proxy_buffer_size 64k; proxy_buffers 4 64k;".`)
	}
	return passed(Limits, "A destination of %d KiB gets through.", kib)
}

func (t *target) checkBodies(ctx context.Context) Finding {
	const batchMiB, uploadMiB = batchBytes >> 20, upload.MaxBytes >> 20
	const fix = `Let the proxy take %d MiB. In nginx, add "client_max_body_size 257m;".`
	batch := &filler{size: batchBytes, sendFor: t.SendFor}
	if r, refused := t.sendBody(ctx, batch); refused {
		return problem(Limits, "Large batches and uploads fail: a request body of %d MiB gets %s.", batchMiB, r.describe()).
			withFix(fix, uploadMiB)
	}
	file := &filler{size: upload.MaxBytes, sendFor: t.SendFor}
	if t.SpareUpload {
		file.sendFor = 0
	}
	if r, refused := t.sendBody(ctx, file); refused {
		return problem(Limits, "Large uploads fail: a request body of %d MiB gets %s.", uploadMiB, r.describe()).withFix(fix, uploadMiB)
	}
	switch {
	case batch.stopped.Load():
		return passed(Limits, "A batch of %d MiB and an upload of %d MiB may begin, but time was too short to send them.", batchMiB, uploadMiB)
	case file.stopped.Load():
		return passed(Limits, "A batch of %d MiB gets through. An upload of %d MiB may begin, but was not sent whole.", batchMiB, uploadMiB)
	}
	return passed(Limits, "A batch of %d MiB and an upload of %d MiB get through.", batchMiB, uploadMiB)
}

func (t *target) sendBody(ctx context.Context, body *filler) (r reply, refused bool) {
	r = t.send(ctx, "", body)
	return r, r.answer == nil && (r.status != 0 || !body.stopped.Load())
}

var errSentEnough = errors.New("the time for sending is up")

// filler is a body of zeros that breaks off when its time is up, so that a slow line does not hold up the check.
type filler struct {
	size    int64
	sendFor time.Duration

	sent    int64
	began   time.Time
	stopped atomic.Bool
}

func (f *filler) Read(p []byte) (int, error) {
	if f.began.IsZero() {
		f.began = time.Now()
	}
	if f.sent == f.size {
		return 0, io.EOF
	}
	if time.Since(f.began) >= f.sendFor {
		f.stopped.Store(true)
		return 0, errSentEnough
	}
	n := min(int64(len(p)), f.size-f.sent)
	clear(p[:n])
	f.sent += n
	return int(n), nil
}
