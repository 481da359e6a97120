package console

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

// CanAsk reports whether a person would see a question, and could answer it.
func (e Env) CanAsk() bool { return e.Keyboard != nil && e.IsTerminal(e.Stderr) }

// Ask prints a question and returns the answer in lower case. The end of the input is an empty answer. It needs [Env.CanAsk].
func (e Env) Ask(ctx context.Context, question string) (string, error) {
	line, err := e.ask(ctx, question, e.readLine)
	return strings.ToLower(strings.TrimSpace(line)), err
}

// AskSecret is [Env.Ask] for an answer that is not shown as it is typed, and is returned exactly.
func (e Env) AskSecret(ctx context.Context, question string) (string, error) {
	file, isFile := e.Keyboard.(*os.File)
	if !isFile {
		return e.ask(ctx, question, e.readLine)
	}
	fd := int(file.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	// A read that is left behind would leave the terminal without its echo.
	defer func() { _ = term.Restore(fd, state) }()
	return e.ask(ctx, question, func() (string, bool) {
		secret, _ := term.ReadPassword(fd) // the end of the input is an empty answer
		return string(secret), false
	})
}

// readLine also reports whether the terminal has shown a line break.
func (e Env) readLine() (line string, ended bool) {
	line, _ = bufio.NewReader(e.Keyboard).ReadString('\n') // a terminal gives a line at a time
	if line, ended = strings.CutSuffix(line, "\n"); !ended {
		return "", false
	}
	return line, true
}

func (e Env) ask(ctx context.Context, question string, read func() (line string, ended bool)) (string, error) {
	fmt.Fprint(e.Stderr, Printable(question)+" ")
	type answer struct {
		line  string
		ended bool
	}
	// Nothing can interrupt a read of standard input, so a goroutine makes it, and is left behind if ctx ends.
	answers := make(chan answer, 1)
	go func() {
		line, ended := read()
		answers <- answer{line, ended}
	}()
	var a answer
	select {
	case a = <-answers:
	case <-ctx.Done():
	}
	if !a.ended {
		fmt.Fprintln(e.Stderr)
		return a.line, ctx.Err()
	}
	return a.line, nil
}
