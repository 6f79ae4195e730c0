<configuration>
  <!-- These tests cause faults by the thousand, and the store logs each. Pass -Dlog=warn to see them. -->
  <!-- The file is not logback-test.xml, so that it gives way in a module that uses these test classes. -->
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <root level="${log:-off}">
    <appender-ref ref="console"/>
  </root>
</configuration>
