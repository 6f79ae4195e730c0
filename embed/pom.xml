<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.braidmq</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>braid-embedded</artifactId>
  <description>Braid as a library: the public API, with the broker inside.</description>

  <dependencies>
    <!-- Optional because it is in the jar: nobody who depends on this may get it, or its libraries, a second time. -->
    <dependency>
      <groupId>dev.braidmq</groupId>
      <artifactId>braid-server</artifactId>
      <optional>true</optional>
      <!-- An embedded broker is a single node. -->
      <exclusions>
        <exclusion>
          <groupId>dev.braidmq</groupId>
          <artifactId>braid-cluster</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Native code names these classes, so they cannot be renamed, and stay outside the jar. -->
    <dependency>
      <groupId>party.iroiro.luajava</groupId>
      <artifactId>lua51</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>party.iroiro.luajava</groupId>
      <artifactId>lua51-platform</artifactId>
      <classifier>natives-desktop</classifier>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
      <version>${zstd.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>com.rabbitmq</groupId>
      <artifactId>amqp-client</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Or a second build would shade the jar that the first had shaded. -->
          <forceCreation>true</forceCreation>
          <archive>
            <manifest>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
            <manifestEntries>
              <Automatic-Module-Name>dev.braidmq</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <!-- The tests count the temporary folders, so these must be theirs alone. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>${argLine} "-Djava.io.tmpdir=${project.build.directory}"</argLine>
        </configuration>
      </plugin>
      <!-- A host has its own Netty and Jackson. JarIT fails for a library that is neither renamed nor left out. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
          </execution>
        </executions>
        <configuration>
          <createDependencyReducedPom>false</createDependencyReducedPom>
          <artifactSet>
            <excludes>
              <exclude>org.slf4j:*</exclude>
              <exclude>org.jspecify:*</exclude>
              <exclude>org.jetbrains:annotations</exclude>
              <exclude>party.iroiro.luajava:*</exclude>
              <exclude>com.badlogicgames.gdx:*</exclude>
              <exclude>com.github.luben:*</exclude>
            </excludes>
          </artifactSet>
          <relocations>
            <relocation>
              <pattern>io.netty</pattern>
              <shadedPattern>dev.braidmq.shaded.io.netty</shadedPattern>
            </relocation>
            <!-- Netty derives its native library's name from its package. -->
            <relocation>
              <pattern>^META-INF/native/libnetty_</pattern>
              <shadedPattern>META-INF/native/libdev_braidmq_shaded_netty_</shadedPattern>
              <rawString>true</rawString>
            </relocation>
            <relocation>
              <pattern>com.fasterxml</pattern>
              <shadedPattern>dev.braidmq.shaded.com.fasterxml</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.msgpack</pattern>
              <shadedPattern>dev.braidmq.shaded.org.msgpack</shadedPattern>
            </relocation>
            <relocation>
              <pattern>net.jpountz</pattern>
              <shadedPattern>dev.braidmq.shaded.net.jpountz</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.yaml</pattern>
              <shadedPattern>dev.braidmq.shaded.org.yaml</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.joni</pattern>
              <shadedPattern>dev.braidmq.shaded.org.joni</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.jcodings</pattern>
              <shadedPattern>dev.braidmq.shaded.org.jcodings</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.apache.kerby</pattern>
              <shadedPattern>dev.braidmq.shaded.org.apache.kerby</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.apache.qpid</pattern>
              <shadedPattern>dev.braidmq.shaded.org.apache.qpid</shadedPattern>
            </relocation>
            <relocation>
              <pattern>com.nimbusds</pattern>
              <shadedPattern>dev.braidmq.shaded.com.nimbusds</shadedPattern>
            </relocation>
            <!-- The console's libraries. A web framework would serve them from where they were. -->
            <relocation>
              <pattern>META-INF/resources/</pattern>
              <shadedPattern>dev/braidmq/shaded/resources/</shadedPattern>
              <rawString>true</rawString>
            </relocation>
          </relocations>
          <filters>
            <filter>
              <artifact>org.yaml:snakeyaml</artifact>
              <includes>
                <include>org/yaml/snakeyaml/reader/UnicodeReader.class</include>
              </includes>
            </filter>
            <filter>
              <artifact>*:*</artifact>
              <excludes>
                <exclude>module-info.class</exclude>
                <exclude>META-INF/INDEX.LIST</exclude>
                <exclude>META-INF/.more.tgz</exclude>
                <exclude>META-INF/importmap.json</exclude>
                <exclude>META-INF/io.netty.versions.properties</exclude>
                <exclude>META-INF/native-image/**</exclude>
                <exclude>META-INF/DEPENDENCIES</exclude>
                <exclude>META-INF/proguard/**</exclude>
                <exclude>META-INF/services/**</exclude>
                <exclude>META-INF/versions/**</exclude>
                <!-- Patterns match bytes, so they need none of JCodings' tables for Unicode and transcoding. -->
                <exclude>tables/**</exclude>
                <exclude>org/jcodings/transcode/**</exclude>
                <!-- Braid uses only LZ4's Java code. -->
                <exclude>net/jpountz/util/*/*/*</exclude>
              </excludes>
            </filter>
          </filters>
          <transformers>
            <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer"/>
            <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
              <resource>META-INF/LICENSE</resource>
            </transformer>
            <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
              <resource>META-INF/NOTICE</resource>
            </transformer>
          </transformers>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
