The libraries in lib/, with the licences that their authors declare. Where there are several, the library's own terms say
whether you may choose. Each jar is as it was published, with the licence texts and notices that it came with.

Some bundle other code: lua51-platform has Lua, zstd-jni has Zstandard, lz4-java has LZ4 and xxHash, and
ratis-thirdparty-misc has gRPC, Protocol Buffers, Guava, Netty and more. Their projects give the terms for those.
<#list dependencyMap as entry>
<#assign library = entry.getKey()/>

${library.artifactId}-${library.version}
<#list entry.getValue() as name>
    Licence: ${name}<#list library.licenses as declared><#if (declared.name!"") == name && declared.url??> <${declared.url}></#if></#list>
</#list>
    Maven:   ${library.groupId}:${library.artifactId}:${library.version}
<#if library.url??>
    Project: ${library.url}
</#if>
</#list>
