// Package oidc runs a real OpenID Connect provider for tests, the npm package oidc-provider, and signs in at it.
//
//	provider := oidc.Start(t, oidc.Account{Subject: "ann", Email: "ann@corp.test", Groups: []string{"staff"}})
//	node := binaries.Serve(t, provider.Flags()...)
//	ann := provider.SignIn(t, node.URL, "ann") // a *rig.Client with her session
package oidc

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"ringlet/test/rig"
)

// ClientID and ClientSecret are Ringlet's at the provider. The secret has characters that need escaping.
const (
	ClientID     = "ringlet"
	ClientSecret = "rig-client+secret/0123456789"
)

const npmPackage = "oidc-provider@9.16.1"

//go:embed provider.mjs
var script []byte

// Account is a person at the provider. They sign in by giving their Subject.
type Account struct {
	Subject, Email, Name string
	// Unverified has the provider say that it does not vouch for Email.
	Unverified bool
	Groups     []string
}

// Provider requires PKCE, and gives addresses and groups only in userinfo.
// It sends browsers back to /-/login/callback on any host. Pause makes it hang.
type Provider struct {
	*rig.Process
	Issuer string

	accountsFile string
	mu           sync.Mutex
	claims       map[string]rig.Fields
}

// Start runs a provider until the test ends. Without Node.js and npm it skips the test, or fails it with CI=true.
func Start(t testing.TB, accounts ...Account) *Provider {
	t.Helper()
	// URL.parse is the newest thing that the package needs.
	if _, err := exec.LookPath("npm"); err != nil || exec.Command("node", "-e", `URL.parse("")`).Run() != nil {
		rig.Unavailable(t, "the tests of company sign-in need npm, and Node.js 20.18 or later, on the PATH")
	}
	installed := rig.NPM(t, npmPackage)
	folder := t.TempDir()
	scriptFile := filepath.Join(folder, "provider.mjs")
	rig.Check(t, os.WriteFile(scriptFile, script, 0o600))
	p := &Provider{accountsFile: filepath.Join(folder, "accounts.json"), claims: map[string]rig.Fields{}}
	p.Set(t, accounts...)

	var err error
	p.Process, err = rig.Launch(exec.Command("node", scriptFile, installed, p.accountsFile, ClientID, ClientSecret))
	rig.Check(t, err)
	t.Cleanup(p.Kill)
	announced := regexp.MustCompile(`issuer (\S+)\n`)
	rig.Eventually(t, func() error {
		if p.Exited() {
			t.Fatalf("the provider has ended:\n%s", p.Stderr())
		}
		found := announced.FindStringSubmatch(p.Stdout())
		if found == nil {
			return fmt.Errorf("the provider has not started:\n%s", p.Stderr())
		}
		p.Issuer = found[1]
		return nil
	})
	return p
}

// Flags returns the flags of `ringlet serve` that turn on sign-in at this provider.
func (p *Provider) Flags() []string {
	return []string{"--oidc-issuer", p.Issuer, "--oidc-client-id", ClientID, "--oidc-client-secret", ClientSecret}
}

// Set adds accounts, or replaces those with the same subjects. The next sign-in sees them.
func (p *Provider) Set(t testing.TB, accounts ...Account) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, a := range accounts {
		p.claims[a.Subject] = rig.Fields{"email": a.Email, "email_verified": !a.Unverified, "name": a.Name, "groups": a.Groups}
	}
	text, err := json.Marshal(p.claims)
	rig.Check(t, err)
	rig.Check(t, os.WriteFile(p.accountsFile+".new", text, 0o600))
	rig.Check(t, os.Rename(p.accountsFile+".new", p.accountsFile))
}
