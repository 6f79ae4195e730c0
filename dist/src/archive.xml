<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <files>
    <file>
      <source>../bin/braid</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/conf/braid.toml</source>
      <outputDirectory>conf</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>../CHANGELOG.md</source>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>../README.md</source>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/THIRD-PARTY.txt</source>
      <fileMode>0644</fileMode>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>../docs</directory>
      <outputDirectory>docs</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>../deploy</directory>
      <outputDirectory>deploy</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
      <excludes>
        <!-- Compose reads a password from there. -->
        <exclude>**/.env</exclude>
      </excludes>
    </fileSet>
  </fileSets>

  <!-- The manifest of braid.jar names the rest as lib/NAME. -->
  <dependencySets>
    <dependencySet>
      <includes>
        <include>dev.braidmq:braid-cli</include>
      </includes>
      <outputFileNameMapping>braid.jar</outputFileNameMapping>
      <useProjectArtifact>false</useProjectArtifact>
      <fileMode>0644</fileMode>
    </dependencySet>
    <dependencySet>
      <excludes>
        <exclude>dev.braidmq:braid-cli</exclude>
        <!-- Only the compiler needs it. -->
        <exclude>org.jetbrains:annotations</exclude>
      </excludes>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <fileMode>0644</fileMode>
    </dependencySet>
  </dependencySets>
</assembly>
