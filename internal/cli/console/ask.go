package console

import (
	"bufio"
	"context"
	"fmt"
	"strings"
)

// CanAsk reports whether a person would see a question, and could answer it.
func (e Env) CanAsk() bool { return e.Keyboard != nil && e.IsTerminal(e.Stderr) }

// Ask prints a question and returns the answer in lower case. The end of the input is an empty answer. It needs [Env.CanAsk].
func (e Env) Ask(ctx context.Context, question string) (string, error) {
	fmt.Fprint(e.Stderr, Printable(question)+" ")
	// Nothing can interrupt a read of standard input, so a goroutine makes it, and is left behind if ctx ends.
	lines := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(e.Keyboard).ReadString('\n') // a terminal gives a line at a time
		lines <- line
	}()
	var line string
	select {
	case line = <-lines:
	case <-ctx.Done():
	}
	if !strings.HasSuffix(line, "\n") {
		fmt.Fprintln(e.Stderr)
		return "", ctx.Err()
	}
	return strings.ToLower(strings.TrimSpace(line)), nil
}
