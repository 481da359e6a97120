package kafka

import (
	"fmt"
	"os"
	"path/filepath"
)

// The user of [Broker.Login], by PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.
const (
	Username = "ringlet"
	Password = "kafka-test-password"
)

// Partitions is the number of partitions of every topic.
const Partitions = 3

const settingsFile = "server.properties"

func (b *Broker) writeSettings() error {
	const modules = "org.apache.kafka.common.security"
	// The short session lets a killed broker register again at once.
	settings := fmt.Sprintf(`process.roles=broker,controller
node.id=1
log.dirs=data
listeners=OPEN://%[1]s,LOGIN://%[2]s,MUTUAL://%[3]s,CONTROLLER://%[4]s
listener.security.protocol.map=OPEN:PLAINTEXT,LOGIN:SASL_SSL,MUTUAL:SSL,CONTROLLER:PLAINTEXT
inter.broker.listener.name=OPEN
controller.listener.names=CONTROLLER
controller.quorum.voters=1@%[4]s
controller.quorum.election.timeout.ms=200
broker.heartbeat.interval.ms=250
broker.session.timeout.ms=2000

auto.create.topics.enable=%[5]t
num.partitions=%[6]d
num.network.threads=1
num.io.threads=2
log.cleaner.dedupe.buffer.size=2097152

ssl.keystore.type=PEM
ssl.keystore.location=%[7]s
ssl.truststore.type=PEM
ssl.truststore.location=%[8]s
listener.name.mutual.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.login.plain.sasl.jaas.config=%[9]s.plain.PlainLoginModule required user_%[10]s="%[11]s";
listener.name.login.scram-sha-256.sasl.jaas.config=%[9]s.scram.ScramLoginModule required;
listener.name.login.scram-sha-512.sasl.jaas.config=%[9]s.scram.ScramLoginModule required;
`, b.Plain, b.Login, b.Mutual, b.controller, b.AutoCreate, Partitions,
		filepath.Base(b.TLS.ServerFile), filepath.Base(b.TLS.CAFile), modules, Username, Password)
	return os.WriteFile(filepath.Join(b.dir, settingsFile), []byte(settings), 0o600)
}
