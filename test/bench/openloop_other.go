//go:build !linux

package main

import (
	"context"
	"errors"
	"time"
)

func offer(context.Context, string, time.Duration, time.Duration, ...stream) ([]trace, error) {
	return nil, errors.ErrUnsupported
}
