package main

import (
	"crypto/tls"
	"errors"
	"os"

	"ringlet/test/certs"
	"ringlet/test/rig"
)

var errResumed = errors.New("a TLS session was resumed")

// firstVisitTLS returns the settings of a visitor who has not met the server before: it takes
// session tickets and has none to offer. wrk cannot stand in, because it resumes its sessions.
func firstVisitTLS() *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS13,
		// nginx has no post-quantum exchange before OpenSSL 3.5, and both servers must do the same work.
		CurvePreferences:   []tls.CurveID{tls.X25519},
		ClientSessionCache: noSessions{},
		// Checking the chain would cost only the generator.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if state.DidResume {
				return errResumed
			}
			return nil
		},
	}
}

type noSessions struct{}

func (noSessions) Get(string) (*tls.ClientSessionState, bool) { return nil, false }
func (noSessions) Put(string, *tls.ClientSessionState)        {}

// startTLS is startRinglet with a new P-256 certificate. It returns the file that has the key and the chain.
func (l *lab) startTLS(flags ...string) (node *rig.Node, pemFile string, err error) {
	dir, err := os.MkdirTemp(l.dir, "certs-")
	if err != nil {
		return nil, "", err
	}
	files, err := certs.Make(dir, "localhost", nil)
	if err != nil {
		return nil, "", err
	}
	node, err = l.newNode(append(flags, "--tls-cert", files.ServerFile, "--tls-key", files.ServerFile)...)
	if err != nil {
		return nil, "", err
	}
	node.Wrap = pinned(l.serverCPU).Args
	node.TLS = firstVisitTLS()
	return node, files.ServerFile, l.start(node)
}
