<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.braidmq</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>braid-fuzz</artifactId>
  <description>Fuzz targets. The build replays their kept inputs, and compat/fuzz/full looks for new ones.</description>

  <dependencies>
    <dependency>
      <groupId>dev.braidmq</groupId>
      <artifactId>braid-amqp</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.braidmq</groupId>
      <artifactId>braid-amqp10</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.braidmq</groupId>
      <artifactId>braid-nsq</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.braidmq</groupId>
      <artifactId>braid-redis</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.braidmq</groupId>
      <artifactId>braid-rocketmq</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.braidmq</groupId>
      <artifactId>braid-store</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <!-- It has only tests, and so no jar to install. -->
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <configuration>
          <skip>true</skip>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
