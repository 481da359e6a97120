package cassandra

import (
	"net"

	"ringlet/test/certs"
)

// ServerName is in the nodes' certificate, beside their IP addresses.
const ServerName = "cassandra.test"

// TLSFiles are the PEM files that a client needs.
type TLSFiles = certs.Files

func makeTLSFiles(dir string) (*TLSFiles, error) {
	var addresses []net.IP
	for k := 1; k <= MaxNodes; k++ {
		addresses = append(addresses, net.ParseIP(address(k)))
	}
	return certs.Make(dir, ServerName, addresses)
}
