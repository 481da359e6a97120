// Package opscmd has the commands that a deployment runs: smoke, healthcheck and kube-secret.
package opscmd

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
	"ringlet/internal/concurrency/retry"
)

// Smoke returns the command "ringlet smoke".
func Smoke(env console.Env) *cobra.Command {
	var wait time.Duration
	cmd := &cobra.Command{
		Use:   "smoke",
		Short: "Check that a server makes and redirects links",
		Long: `Create a short-lived link, request it from --server, check where it leads, and delete it.

The redirect is not followed, and the short URL's own host is not called.`,
		Example: `  ringlet smoke
  ringlet smoke --server https://us.short.example --key-file admin-key --wait 1m`,
		Args: flags.Takes(),
	}
	cmd.Flags().Var(flags.DurationOr(&wait, "0"), "wait", "first wait up to this `DURATION` for the server to be ready")

	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		if wait > 0 {
			ready := func(ctx context.Context) error { return checkReady(ctx, s) }
			if err := await(ctx, wait, ready); err != nil {
				return fmt.Errorf("%s was not ready within %s: %w", s.Server, wait, err)
			}
		}
		return tryLink(ctx, s)
	})
}

// tryLink makes a link as a client of the API, opens it as a visitor, and deletes it.
func tryLink(ctx context.Context, s remote.Session) error {
	// The link expires by itself if this command is cut short.
	want := wire.NewLink{LongURL: "https://smoke.invalid/" + rand.Text(), Title: "ringlet smoke", TTL: new("10m")}
	created, err := s.API.CreateLink(ctx, want)
	if err != nil {
		return fmt.Errorf("create a link: %w", err)
	}
	code := created.Code
	err = checkRedirect(ctx, s, code, want.LongURL)
	deleteErr := s.API.DeleteLink(ctx, client.Target{Code: code})
	if err != nil {
		return err
	}
	if deleteErr != nil {
		return fmt.Errorf("delete the link %s: %w", code, deleteErr)
	}
	if s.JSON {
		return console.PrintJSON(s.Stdout, map[string]any{"ok": true, "code": code})
	}
	_, err = fmt.Fprintf(s.Stdout, "%s created, redirected and deleted the link %s.\n", s.Server, console.Printable(code))
	return err
}

func checkReady(ctx context.Context, s remote.Session) error {
	status, _, err := getFromServer(ctx, s, "/-/readyz")
	if err == nil && status != http.StatusOK {
		return fmt.Errorf("/-/readyz answers %d", status)
	}
	return err
}

// await repeats a check until it passes, or else returns its last failure.
func await(ctx context.Context, wait time.Duration, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	last := errors.New("no answer")
	err := retry.Policy{First: 250 * time.Millisecond}.Do(ctx, func() error {
		// A connection to a Service that has no pod yet may hang rather than fail.
		attempt, stop := context.WithTimeout(ctx, 5*time.Second)
		defer stop()
		err := check(attempt)
		if ctx.Err() == nil { // the end of the wait says nothing about the server
			last = err
		}
		return err
	})
	if err != nil {
		return last
	}
	return nil
}

func checkRedirect(ctx context.Context, s remote.Session, code, want string) error {
	status, location, err := getFromServer(ctx, s, "/"+url.PathEscape(code))
	switch {
	case err != nil:
		return fmt.Errorf("request the link: %w", err)
	case status != http.StatusFound:
		return fmt.Errorf("the new link %s answers %d, not 302", code, status)
	case location != want:
		return fmt.Errorf("the new link %s leads to %q, not to %s", code, location, want)
	}
	return nil
}

func getFromServer(ctx context.Context, s remote.Session, path string) (status int, location string, err error) {
	return get(ctx, &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}, s.Server.String()+path, s.Timeout)
}

// get follows no redirect.
func get(ctx context.Context, transport *http.Transport, url string, timeout time.Duration) (status int, location string, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, "", err
	}
	visitor := http.Client{
		Transport:     transport,
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	resp, err := visitor.Do(req)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	return resp.StatusCode, resp.Header.Get("Location"), nil
}
