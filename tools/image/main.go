// Command image puts a static Ringlet binary into a container image, with no
// base image and no Docker. It writes the image as a tar file, and can push it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const localName = "localhost/ringlet:dev"

type options struct{ binary, version, out, push string }

func main() {
	var o options
	flag.StringVar(&o.binary, "binary", "", "static Linux binary, for amd64 or arm64")
	flag.StringVar(&o.version, "version", "dev", "version to label the image with")
	flag.StringVar(&o.out, "out", "ringlet-image.tar", "file to write, which names the image "+localName)
	flag.StringVar(&o.push, "push", "", "also push to this REGISTRY/NAME:TAG, signed in as docker or podman is")
	flag.Parse()
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(o options) error {
	// Strict, so that a name without a registry is not sent to a default one.
	target, err := name.NewTag(o.push, name.StrictValidation)
	if o.push != "" && err != nil {
		return fmt.Errorf("cannot push to %q: give REGISTRY/NAME:TAG", o.push)
	}
	image, err := build(o.binary, o.version)
	if err != nil {
		return err
	}
	local, err := name.NewTag(localName)
	if err != nil {
		return err
	}
	if err := tarball.WriteToFile(o.out, local, image); err != nil {
		return errors.Join(err, os.Remove(o.out))
	}
	fmt.Println("Wrote the image", localName)
	if o.push == "" {
		return nil
	}
	if err := remote.Write(target, image, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return fmt.Errorf("push: %w", err)
	}
	digest, err := image.Digest()
	if err != nil {
		return err
	}
	fmt.Printf("Pushed %s@%s\n", target, digest)
	return nil
}
