package wait

import (
	"context"
	"io"
)

// Interruptible returns a reader of r whose reads fail once ctx ends. Nothing can
// interrupt a read of standard input, so a goroutine makes it, and is left behind then.
func Interruptible(ctx context.Context, r io.Reader) *io.PipeReader {
	rest, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(w, r)
		w.CloseWithError(err)
	}()
	return rest
}
