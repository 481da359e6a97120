// Package deploy tests the samples in deploy/ with the programs that read them, and "ringlet domain check" through real proxies.
package deploy

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ringlet/internal/domaincheck"
	"ringlet/internal/outbound/tlsclient"
	"ringlet/test/jvm"
	"ringlet/test/rig"
)

// The samples' own names. No test looks them up.
const defaultDomain, brandedDomain = "short.example", "go.example.com"

var binaries rig.Binaries

func TestMain(m *testing.M) { rig.Main(m, &binaries) }

// need returns a program's path.
func need(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		rig.Unavailable(t, "THIS SAMPLE IS NOT TESTED: "+program+" is not on the PATH")
	}
	return path
}

// sample returns a file in deploy/, with each of some texts replaced by the one after it. All must be there.
func sample(t *testing.T, name string, replacements ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../../deploy", name))
	rig.Check(t, err)
	for pair := range slices.Chunk(replacements, 2) {
		if !strings.Contains(string(text), pair[0]) {
			t.Fatalf("%s lacks %q", name, pair[0])
		}
	}
	return strings.NewReplacer(replacements...).Replace(string(text))
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	rig.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	rig.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// freePorts returns two ports on loopback that no outgoing connection can take.
func freePorts(t *testing.T) (first, second int) {
	t.Helper()
	claim, err := jvm.ClaimPorts(func(port int) error {
		first, second = port, port+1
		if err := jvm.Free("127.0.0.1", first); err != nil {
			return err
		}
		return jvm.Free("127.0.0.1", second)
	})
	rig.Check(t, err)
	t.Cleanup(func() { _ = claim.Close() })
	return first, second
}

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }

// launch runs a server until the test ends, and returns once it listens.
func launch(t *testing.T, cmd *exec.Cmd, address string) *rig.Process {
	t.Helper()
	process, err := rig.Launch(cmd)
	rig.Check(t, err)
	t.Cleanup(func() {
		process.Kill()
		if t.Failed() {
			t.Logf("%s:\n%s", cmd, process.Stderr())
		}
	})
	process.AwaitListening(t, address)
	return process
}

// front is where all domains are reached, in place of DNS.
type front struct {
	https, http, caFile string
}

// client returns a client of a domain, whose connections come from an address on loopback.
func (f front) client(t *testing.T, url, key, from string) *rig.Client {
	t.Helper()
	roots, err := tlsclient.ReadAuthorities(f.caFile)
	rig.Check(t, err)
	address := f.http
	if strings.HasPrefix(url, "https:") {
		address = f.https
	}
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return dialer.DialContext(ctx, network, address)
	}
	return rig.NewClient(url, key).WithTLS(&tls.Config{RootCAs: roots}).Via(dial, rig.Patience)
}

// check runs "ringlet domain check", and returns what is not in order, as "DOMAIN TOPIC: DETAIL FIX".
func (f front) check(t *testing.T, node *rig.Node, args ...string) (findings []string) {
	t.Helper()
	out, err := node.Output(append([]string{"domain", "check", "--json", "--resolve", f.https, "--ca", f.caFile}, args...)...)
	var verdict struct {
		OK      bool
		Domains []domaincheck.Report
	}
	if json.Unmarshal([]byte(out), &verdict) != nil || len(verdict.Domains) == 0 || verdict.OK != (err == nil) {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, report := range verdict.Domains {
		for _, finding := range report.Findings {
			if finding.State != domaincheck.OK {
				findings = append(findings, fmt.Sprintf("%s %s: %s %s", report.Name, finding.Topic, finding.Detail, finding.Fix))
			}
		}
	}
	return findings
}

// expect wants one finding for each pattern, in order.
func expect(t *testing.T, findings []string, patterns ...string) {
	t.Helper()
	matches := func(finding, pattern string) bool { return regexp.MustCompile(pattern).MatchString(finding) }
	if !slices.EqualFunc(findings, patterns, matches) {
		t.Errorf("the check found:\n%s\nwant:\n%s", strings.Join(findings, "\n"), strings.Join(patterns, "\n"))
	}
}
