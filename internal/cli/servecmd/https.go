package servecmd

import (
	"os"
	"strings"

	"github.com/spf13/pflag"

	"ringlet/internal/cli/flags"
	"ringlet/node"
)

// keyPairFlags are the files of --tls-cert and --tls-key, in the order given.
type keyPairFlags struct{ certs, keys []string }

func (k *keyPairFlags) addFlags(f *pflag.FlagSet) {
	f.Var(fileList(&k.certs), "tls-cert", "serve HTTPS with this PEM `FILE`, read again when it changes; of several, the name chooses")
	f.Var(fileList(&k.keys), "tls-key", "PEM `FILE` with the private key of each --tls-cert, in the same order")
}

// fileList is [flags.List], but leaves the name of a file that exists whole, even if it has a comma.
func fileList(target *[]string) pflag.Value {
	return flags.Parsed(target, "", func(s string) ([]string, error) {
		if _, err := os.Stat(s); err == nil {
			return append(*target, s), nil
		}
		var names []string
		err := flags.List(&names).Set(s)
		return append(*target, names...), err
	})
}

func (k *keyPairFlags) pairs() (pairs []node.KeyPair, err error) {
	if len(k.certs) != len(k.keys) {
		return nil, flags.Usagef("--tls-cert and --tls-key go together, but there are %d of the first and %d of the second; "+
			"give one key for each certificate, in the same order", len(k.certs), len(k.keys))
	}
	for i, cert := range k.certs {
		pairs = append(pairs, node.KeyPair{CertFile: cert, KeyFile: k.keys[i]})
	}
	return pairs, nil
}

// clientURL returns where a command on this machine reaches a node. A certificate has the base URL's name, and hardly the local address.
func clientURL(n *node.Node, baseURL string) string {
	if strings.HasPrefix(n.URL(), "https://") && strings.HasPrefix(baseURL, "https://") {
		return baseURL
	}
	return n.URL()
}
