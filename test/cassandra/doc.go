// Package cassandra runs real Apache Cassandra nodes on loopback addresses,
// for tests, benchmarks and `make cassandra-up`.
//
// It needs Java, and Maven for the first download. The k-th node of a cluster
// listens on 127.0.k.1. A suite that needs any Cassandra at all uses
// [Shared]; a test that injects faults or needs several regions uses
// [StartForTest]; a program uses [Start].
package cassandra
