package node_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"ringlet/test/rig"
)

func outputOf(t *testing.T, command *exec.Cmd) reply {
	t.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return reply{t: t, body: string(out)}
}

func TestShlinksSDK(t *testing.T) {
	t.Parallel()
	sdk := rig.NPM(t, "@shlinkio/shlink-js-sdk@3.2.1")
	s := start(t)
	outputOf(t, exec.CommandContext(t.Context(), "node", "testdata/shlink_sdk.mjs", sdk, s.node.URL(), adminKey))

	s.visit("sale", "User-Agent", iPhoneAgent).leadsTo("https://example.com/app")
	s.visit("unknown").leadsTo("https://example.com/404")
	equal(t, "history", len(s.history("sale")), 5)
	mentions(t, strings.Join(summary(s.events("")), "\n"), "link.created sale", "link.deleted", "tag.updated mail tags", "domain.updated")
}

func TestPyShlink(t *testing.T) {
	t.Parallel()
	packages := rig.Pip(t, "pyshlink==0.2.1", "requests==2.31.0", "urllib3==2.2.3", "idna==3.10", "certifi==2024.8.30",
		"charset-normalizer==3.4.4")
	s := start(t)
	s.create(object{"longUrl": page, "alias": "sale"})
	python := exec.CommandContext(t.Context(), "python3", "testdata/shlink_python.py", s.node.URL(), adminKey)
	python.Env = append(os.Environ(), "PYTHONPATH="+packages, "NO_PROXY=*", "no_proxy=*")
	got := decode[struct {
		List   shlinkList
		One    shortURL
		Visits problem
	}](outputOf(t, python))
	equal(t, "the destination", got.One.LongURL, page)
	equal(t, "the list", got.List.ShortURLs.Data, []shortURL{got.One})
	equal(t, "the status of single visits", got.Visits.Status, 501)
}
