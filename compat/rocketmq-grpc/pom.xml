<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- Braid's own parent brings Spotless and Error Prone. No Braid code is on the class path. -->
  <parent>
    <groupId>dev.braidmq</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>braid-compat-rocketmq-grpc</artifactId>
  <description>RocketMQ's gRPC client for Java.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-client-java</artifactId>
      <version>5.1.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-tools</artifactId>
      <version>5.5.0</version>
      <scope>test</scope>
      <exclusions>
        <!-- The gRPC client has classes of the same names. -->
        <exclusion>
          <groupId>org.apache.rocketmq</groupId>
          <artifactId>rocketmq-proto</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <rocketmq.namesrv.addr>127.0.0.1:${env.ROCKETMQ_PORT}</rocketmq.namesrv.addr>
            <rocketmq.endpoints>127.0.0.1:${env.ROCKETMQ_GRPC_PORT}</rocketmq.endpoints>
            <rocketmq.log.root>${project.build.directory}/logs</rocketmq.log.root>
            <rocketmq.log.level>warn</rocketmq.log.level>
          </systemPropertyVariables>
          <!-- The tests spend their time waiting for timers, so they wait together. -->
          <properties>
            <configurationParameters>
              junit.jupiter.execution.parallel.enabled = true
              junit.jupiter.execution.parallel.mode.default = concurrent
              junit.jupiter.execution.parallel.config.strategy = fixed
              junit.jupiter.execution.parallel.config.fixed.parallelism = 32
            </configurationParameters>
          </properties>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
