//go:build !unix

package outbox

import (
	"errors"
	"os"
)

func tryLock(*os.File) error { return errors.New("an edge cannot lock a folder on this system") }
