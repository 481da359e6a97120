package node

import (
	"errors"
	"fmt"

	"ringlet/internal/edge/origins"
	"ringlet/internal/edge/outbox"
	"ringlet/internal/outbound/tlsclient"
	"ringlet/internal/service/edges/protocol"
)

// EdgeConfig describes an edge. Start from [DefaultEdgeConfig]; [NewEdge] refuses a
// bad value with an error that names the matching flag of `ringlet edge`.
type EdgeConfig struct {
	Serving
	// Name is what statistics show for the edge's visitors. The edges of one place may share it.
	Name string
	// Origins are the URLs of one server, or of the regions of one cluster. Each needs HTTPS unless it is on loopback.
	Origins []string
	// OriginHost, unless empty, is the Host header and the TLS name of all origins.
	OriginHost string
	// OriginCA holds the authorities to trust for the origins, instead of the system's.
	OriginCA string
	// Key has the scope edge.
	Key string
	// ACME turns on HTTPS with the certificates that the origin gets by ACME.
	ACME bool
	// DataDir is where clicks wait for an origin. One edge uses it at a time.
	DataDir string
	// ClicksDisk bounds the bytes that they take there. Beyond it they wait in memory, and are then dropped.
	ClicksDisk int64
}

// DefaultEdgeConfig returns the defaults of `ringlet edge`, except for DataDir.
func DefaultEdgeConfig() EdgeConfig {
	return EdgeConfig{Serving: defaultServing(), ClicksDisk: 1 << 30}
}

func (c *EdgeConfig) check() error {
	switch {
	case c.Key == "":
		return errors.New(`--key is missing: an operator makes one with "ringlet key create NAME --scopes edge"`)
	case c.Name == "":
		return errors.New("--name is missing: give the name that statistics are to show for this edge, such as sydney")
	case c.DataDir == "":
		return errors.New("--data-dir is empty: name the folder in which clicks wait for the origin")
	case c.ClicksDisk < outbox.MinBytes:
		return errors.New("--clicks-disk must be at least 1MiB")
	}
	if err := protocol.CheckName(c.Name); err != nil {
		return fmt.Errorf("--name %w", err)
	}
	return nil
}

func (c *EdgeConfig) origins() (*origins.Set, error) {
	secure, err := tlsclient.Files{Flag: "--origin", CA: c.OriginCA}.Config(true)
	if err != nil {
		return nil, err
	}
	return origins.New(origins.Config{
		URLs: c.Origins, Host: c.OriginHost, TLS: secure, Key: c.Key, Name: c.Name, Version: c.Version, Logger: c.Logger,
	})
}
