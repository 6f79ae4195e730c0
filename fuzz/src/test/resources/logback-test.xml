<configuration>
  <!-- Nothing is printed, as nearly every input earns a warning. The session target looks at what is logged. -->
  <root level="WARN"/>
</configuration>
