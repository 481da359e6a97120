package cassandra

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The files in a node's folder.
const (
	yamlFile      = "cassandra.yaml"
	rackFile      = "cassandra-rackdc.properties"
	logbackFile   = "logback.xml"
	argumentsFile = "java.args"
	classListFile = "classes.txt"
	logFile       = "cassandra.log"
	pidFile       = "pid"
)

const logback = `<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%-5level %date{HH:mm:ss.SSS} %logger{0} %msg%n</pattern></encoder>
  </appender>
  <logger name="org.apache.cassandra.db" level="WARN"/>
  <root level="INFO"><appender-ref ref="out"/></root>
</configuration>
`

// Timeouts and the failure detector keep their defaults, because Ringlet's
// behaviour under faults depends on them.
const baseYAML = `partitioner: org.apache.cassandra.dht.Murmur3Partitioner
endpoint_snitch: GossipingPropertyFileSnitch
paxos_variant: v2
commitlog_sync: periodic
commitlog_sync_period: 10000ms
commitlog_total_space: 512MiB
num_tokens: 1
auto_bootstrap: false
auto_snapshot: false
block_for_peers_timeout_in_secs: -1
`

const frugalYAML = `commitlog_segment_size: 8MiB
memtable_heap_space: 128MiB
key_cache_size: 4MiB
counter_cache_size: 0MiB
networking_cache_size: 32MiB
concurrent_reads: 4
concurrent_writes: 4
concurrent_counter_writes: 2
concurrent_materialized_view_writes: 2
concurrent_compactors: 1
memtable_flush_writers: 1
native_transport_max_threads: 64
repair_session_space: 8MiB
crypto_provider:
  - class_name: org.apache.cassandra.security.JREProvider
`

func (n *Node) file(name string) string { return filepath.Join(n.dir, name) }

func (n *Node) writeSettings() error {
	err := os.MkdirAll(n.dir, 0o700)
	for name, text := range map[string]string{
		yamlFile:      n.yaml(),
		rackFile:      "dc=" + n.Region + "\nrack=rack1\n",
		logbackFile:   logback,
		argumentsFile: n.javaArguments(),
	} {
		err = errors.Join(err, os.WriteFile(n.file(name), []byte(text), 0o600))
	}
	return err
}

func (n *Node) yaml() string {
	c := n.cluster
	var seeds []string
	for _, other := range c.Nodes {
		seeds = append(seeds, other.Address)
	}
	// Multiples of the golden ratio spread any number of nodes over the ring.
	token := int64(uint64(n.Number) * 0x9E3779B97F4A7C15)

	text := baseYAML + fmt.Sprintf(`cluster_name: %q
listen_address: %s
rpc_address: %[2]s
storage_port: %d
native_transport_port: %d
initial_token: "%d"
hinted_handoff_enabled: %t
seed_provider:
  - class_name: org.apache.cassandra.locator.SimpleSeedProvider
    parameters: [{seeds: %q}]
`, filepath.Base(c.dir), n.Address, c.ports.storage, c.ports.cql, token, !c.options.NoHints, strings.Join(seeds, ","))
	if !c.options.FullJIT {
		text += frugalYAML
	}
	if c.options.Password {
		text += "authenticator: PasswordAuthenticator\n"
	}
	if c.TLS != nil {
		text += fmt.Sprintf(`client_encryption_options:
  enabled: true
  optional: false
  require_client_auth: %t
  ssl_context_factory: {class_name: org.apache.cassandra.security.PEMBasedSslContextFactory}
  keystore: %q
  truststore: %q
`, c.options.ClientCerts, c.TLS.ServerFile, c.TLS.CAFile)
	}
	return text
}
