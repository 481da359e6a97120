<!-- Names the jars that make up a Cassandra server. The parent pins their versions to those of the release. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.apache.cassandra</groupId>
    <artifactId>cassandra-parent</artifactId>
    <version>@VERSION@</version>
    <relativePath/>
  </parent>
  <groupId>ringlet</groupId>
  <artifactId>test-cassandra</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.cassandra</groupId>
      <artifactId>cassandra-all</artifactId>
      <version>@VERSION@</version>
    </dependency>
  </dependencies>
</project>
