package cassandra

import (
	"fmt"
	"net/url"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"ringlet/test/jvm"
)

// What Cassandra's own start script opens up in the JDK.
const (
	exportedPackages = `java.base/jdk.internal.misc java.base/jdk.internal.ref java.base/java.lang.ref java.base/sun.nio.ch
		java.management.rmi/com.sun.jmx.remote.internal.rmi java.management/com.sun.jmx.remote.security
		java.rmi/sun.rmi.registry java.rmi/sun.rmi.server java.sql/java.sql jdk.unsupported/sun.misc`
	openedPackages = `java.base/java.io java.base/java.nio java.base/java.util java.base/java.util.concurrent
		java.base/java.util.concurrent.atomic java.base/java.lang java.base/java.lang.module java.base/java.lang.reflect
		java.base/sun.nio.ch java.base/jdk.internal.loader java.base/jdk.internal.ref java.base/jdk.internal.reflect
		java.base/jdk.internal.math java.base/jdk.internal.module java.base/jdk.internal.util.jar
		jdk.management/com.sun.management.internal`
)

func (in *installation) commonFlags() []string {
	flags := []string{
		"-cp", in.classPath, "-Djava.net.preferIPv4Stack=true",
		"-XX:-PrintWarnings", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote",
	}
	if in.archived() {
		flags = append(flags, "-XX:SharedArchiveFile="+in.archive())
	}
	for name := range strings.FieldsSeq(exportedPackages) {
		flags = append(flags, "--add-exports="+name+"=ALL-UNNAMED")
	}
	for name := range strings.FieldsSeq(openedPackages) {
		flags = append(flags, "--add-opens="+name+"=ALL-UNNAMED")
	}
	return flags
}

// javaArguments returns the text of the file that `java @FILE` starts the node from.
func (n *Node) javaArguments() string {
	c := n.cluster
	tuning := jvm.FrugalFlags()
	if c.options.LargeHeap {
		tuning = append(tuning, "-Xms1536m", "-Xmx1536m")
	}
	if c.options.FullJIT {
		tuning = []string{"-XX:+UseParallelGC", "-Xms2g", "-Xmx2g"}
	}
	if c.options.Disposable {
		tuning = append(tuning, "-Dcassandra.skip_sync=true", "-Dcassandra.test.flush_local_schema_changes=false")
	}
	if !c.installation.archived() {
		tuning = append(tuning, "-XX:DumpLoadedClassList="+n.file(classListFile))
	}
	fileURL := func(name string) string { return (&url.URL{Scheme: "file", Path: n.file(name)}).String() }
	args := slices.Concat(c.installation.commonFlags(), tuning, []string{
		"-javaagent:" + c.installation.agent,
		"-XX:MaxDirectMemorySize=1g",
		"-Djava.io.tmpdir=" + n.dir, // Native libraries are unpacked there, and a killed node leaves them behind.
		"-Djava.rmi.server.hostname=127.0.0.1",
		"-Djdk.attach.allowAttachSelf=true",
		"-Dio.netty.tryReflectionSetAccessible=true",
		"-Dlogback.configurationFile=" + n.file(logbackFile),
		"-Dcassandra-foreground=yes",
		"-Dcassandra.config=" + fileURL(yamlFile),
		"-Dcassandra-rackdc.properties=" + fileURL(rackFile),
		"-Dcassandra.storagedir=" + n.file("data"),
		"-Dcassandra.triggers_dir=" + n.dir,
		fmt.Sprint("-Dcassandra.jmx.local.port=", c.ports.jmx(n.Number)),
		// The waits below protect a large ring from a hasty newcomer. Here
		// addresses and tokens cannot collide, and Cluster.awaitRing does the waiting.
		"-Dcassandra.allow_unsafe_join=true",
		"-Dcassandra.skip_wait_for_gossip_to_settle=0",
		"-Dcassandra.ring_delay_ms=3000",
		"-Dcassandra.shutdown_announce_in_ms=200",
		"-Dcassandra.superuser_setup_delay_ms=0",
		"-Dcassandra.auth_bcrypt_gensalt_log2_rounds=4",
		// A node ignores schema that it missed for this long after its own start.
		"-Dcassandra.migration_delay_ms=0",
		"org.apache.cassandra.service.CassandraDaemon",
	})
	var text strings.Builder
	for _, arg := range args {
		text.WriteString(strconv.Quote(arg) + "\n")
	}
	return text.String()
}

func (in *installation) nodetool(jmxPort int, logback string, args []string) *exec.Cmd {
	return exec.Command(in.java.Path, slices.Concat(in.commonFlags(), jvm.FrugalFlags(), []string{
		"-Dlogback.configurationFile=" + logback,
		"org.apache.cassandra.tools.NodeTool", "-h", "127.0.0.1", "-p", strconv.Itoa(jmxPort),
	}, args)...)
}
