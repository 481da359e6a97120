// Package kafka runs a real Apache Kafka broker on loopback, and holds the
// tests of --clicks-kafka. It needs Java, and Maven for the first download.
package kafka

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"ringlet/test/certs"
	"ringlet/test/jvm"
	"ringlet/test/rig"
)

// Version is the release of Apache Kafka that runs.
const Version = "4.4.0"

// patience bounds every wait for Kafka, and allows for a starved machine.
const patience = 4 * time.Minute

//go:embed pom.xml
var pom string

// ErrUnavailable is in every error that means that this machine lacks
// something. The error's text says how to get it.
var ErrUnavailable = errors.New("cannot run Kafka here")

// Broker is one server that is its own KRaft controller, through all its runs.
// Its ports and data stay the same. Start must not race with other calls.
type Broker struct {
	// Plain takes anyone, Login wants TLS and SASL, and Mutual wants TLS with
	// a client certificate. Each is HOST:PORT.
	Plain, Login, Mutual string
	TLS                  *certs.Files
	// AutoCreate makes a topic appear when it is first written to, as it does
	// by default in Kafka. It may be changed between runs.
	AutoCreate bool

	// Process is the latest run.
	*rig.Process

	java           jvm.Java
	classPath, dir string
	controller     string
	claim          io.Closer
}

// New prepares a broker's ports and storage. It starts nothing, and must be closed.
func New() (*Broker, error) {
	release := jvm.Release{Name: "Kafka", Version: Version, POM: pom, Size: "45 MB"}
	java, err := jvm.Find(17, 21, 25)
	if err == nil {
		err = release.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	jars, err := release.Jars()
	if err != nil {
		return nil, err
	}
	b := &Broker{java: java, classPath: strings.Join(jars, string(os.PathListSeparator))}
	if b.claim, err = jvm.ClaimPorts(b.takePorts); err != nil {
		return nil, err
	}
	if err := b.format(); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Broker) takePorts(first int) error {
	for i, address := range []*string{&b.Plain, &b.Login, &b.Mutual, &b.controller} {
		if err := jvm.Free("127.0.0.1", first+i); err != nil {
			return err
		}
		*address = fmt.Sprint("127.0.0.1:", first+i)
	}
	return nil
}

func (b *Broker) format() (err error) {
	if b.dir, err = os.MkdirTemp("", "ringlet-kafka-"); err != nil {
		return err
	}
	if b.TLS, err = certs.Make(b.dir, "kafka.test", []net.IP{net.IPv4(127, 0, 0, 1)}); err != nil {
		return err
	}
	if err := b.writeSettings(); err != nil {
		return err
	}
	user := fmt.Sprintf("=[name=%s,password=%s]", Username, Password)
	out, err := b.command("kafka.tools.StorageTool", "format", "--config", settingsFile, "--cluster-id", "cmluZ2xldC10ZXN0LWthZg",
		"--add-scram", "SCRAM-SHA-256"+user, "--add-scram", "SCRAM-SHA-512"+user).CombinedOutput()
	if err != nil {
		return fmt.Errorf("format Kafka's storage: %w\n%s", err, out)
	}
	return nil
}

func (b *Broker) command(args ...string) *exec.Cmd {
	cmd := exec.Command(b.java.Path, slices.Concat(jvm.FrugalFlags(), []string{
		"-cp", b.classPath, "-Djava.net.preferIPv4Stack=true", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
		"-Djava.io.tmpdir=" + b.dir, // Native libraries are unpacked there, and a killed broker leaves them behind.
	}, args)...)
	cmd.Dir = b.dir
	return cmd
}

// Start begins a run and waits until the broker serves. After Kill it is a restart.
func (b *Broker) Start() (err error) {
	if b.Running() {
		return errors.New("the broker is still running")
	}
	if err := b.writeSettings(); err != nil {
		return err
	}
	if b.Process, err = rig.Launch(b.command("kafka.Kafka", settingsFile)); err != nil {
		return err
	}
	err = rig.Poll(patience, func() error {
		if b.Exited() {
			return nil
		}
		return b.serving()
	})
	if err == nil && b.Exited() {
		err = errors.New("it has ended")
	}
	if err != nil {
		return fmt.Errorf("start Kafka: %w\n%s", err, b.Log())
	}
	return nil
}

// Running reports whether the broker's process exists, frozen or not.
func (b *Broker) Running() bool { return b.Process != nil && !b.Exited() }

// Log returns the end of the latest run's output.
func (b *Broker) Log() string {
	if b.Process == nil {
		return ""
	}
	text := b.Stdout() + b.Stderr()
	return text[max(0, len(text)-4<<10):]
}

// Close kills the broker and drops its data.
func (b *Broker) Close() error {
	if b.Process != nil {
		b.Kill()
	}
	return errors.Join(b.claim.Close(), os.RemoveAll(b.dir))
}
