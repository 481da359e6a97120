package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// program returns the headers of an arm64 program that has one segment.
func program(t *testing.T, segment elf.ProgType) []byte {
	t.Helper()
	var b bytes.Buffer
	check(t, binary.Write(&b, binary.LittleEndian, elf.Header64{
		Ident:   [16]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), 1},
		Machine: uint16(elf.EM_AARCH64), Version: 1, Phoff: 64, Phentsize: 56, Phnum: 1,
	}))
	check(t, binary.Write(&b, binary.LittleEndian, elf.Prog64{Type: uint32(segment)}))
	return b.Bytes()
}

func optionsFor(t *testing.T, program []byte) options {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("HOME", dir) // No real login is read.
	t.Setenv("DOCKER_CONFIG", dir)
	o := options{binary: filepath.Join(dir, "ringlet"), out: filepath.Join(dir, "image.tar"), version: "v1"}
	check(t, os.WriteFile(o.binary, program, 0o600))
	return o
}

func TestWriteAndPush(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	o := optionsFor(t, program(t, elf.PT_LOAD))
	o.push = server.Listener.Addr().String() + "/team/ringlet:v1"
	check(t, run(o))

	local, err := name.NewTag(localName)
	check(t, err)
	written, err := tarball.ImageFromPath(o.out, &local)
	check(t, err)
	target, err := name.NewTag(o.push)
	check(t, err)
	pushed, err := remote.Image(target)
	check(t, err)
	check(t, validate.Image(pushed))

	config, err := pushed.ConfigFile()
	check(t, err)
	if config.Architecture != "arm64" || config.Config.User != "65532:65532" {
		t.Errorf("config: %+v", config)
	}
	writtenID, err := written.ConfigName()
	check(t, err)
	if pushedID, _ := pushed.ConfigName(); pushedID != writtenID {
		t.Errorf("pushed %v, but wrote %v", pushedID, writtenID)
	}

	dockerfile, err := os.ReadFile("../../Dockerfile")
	check(t, err)
	for _, setting := range append(config.Config.Env, config.Config.User, config.Config.Entrypoint[0]) {
		if !bytes.Contains(dockerfile, []byte(setting)) {
			t.Errorf("the Dockerfile lacks %s", setting)
		}
	}
}

func TestRefusesProgramsThatCouldNotStart(t *testing.T) {
	for want, content := range map[string][]byte{"CGO_ENABLED=0": program(t, elf.PT_INTERP), "GOOS=linux": []byte("not a program")} {
		if err := run(optionsFor(t, content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a mention of %s", err, want)
		}
	}
}

func TestRefusesAnIncompleteName(t *testing.T) {
	// Without a binary, there is nothing to push even if a name got through.
	for _, push := range []string{"ringlet:v1", "team/ringlet:v1", "127.0.0.1:1/ringlet"} {
		if err := run(options{push: push}); err == nil || !strings.Contains(err.Error(), "REGISTRY/NAME:TAG") {
			t.Errorf("%s: %v", push, err)
		}
	}
}
