package dev.braidmq.admin.node;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.ProcessUse;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the system says of this process, in the fields of RabbitMQ's nodes. Threads stand where those have Erlang's
 * processes. A figure that the system does not give is left out.
 */
public final class ProcessFigures {
    private static final int MAX_FILE_BYTES = 8192;

    private ProcessFigures() {}

    /** It reads files, so it is not for the engine thread. */
    public static ObjectNode measure() {
        ProcessUse use = ProcessUse.measure();
        ObjectNode row = Json.object()
                .put("os_pid", Long.toString(ProcessHandle.current().pid()))
                .put("processors", Runtime.getRuntime().availableProcessors())
                .put("mem_used", use.residentBytes())
                .put("mem_limit", use.limitBytes());
        if (use.maxDescriptors() > 0) {
            row.put("fd_used", use.openDescriptors()).put("fd_total", use.maxDescriptors());
        }
        find("/proc/self/status", "Threads:\\s+(\\d+)").ifPresent(threads -> row.put("proc_used", threads));
        Stream.of(
                        find("/proc/self/limits", "Max processes +(\\d{1,18}) "),
                        find("/sys/fs/cgroup/pids.max", "(\\d{1,18})"),
                        find("/proc/sys/kernel/threads-max", "(\\d{1,18})"))
                .flatMapToLong(OptionalLong::stream)
                .min()
                .ifPresent(limit -> row.put("proc_total", limit));
        find("/proc/loadavg", "(\\d+)/").ifPresent(runnable -> row.put("run_queue", runnable));
        return row;
    }

    private static OptionalLong find(String file, String pattern) {
        // Some of these files give nothing after the first read, so that must take them whole.
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            Matcher found = Pattern.compile(pattern)
                    .matcher(new String(in.readNBytes(MAX_FILE_BYTES), StandardCharsets.ISO_8859_1));
            return found.find() ? OptionalLong.of(Long.parseLong(found.group(1))) : OptionalLong.empty();
        } catch (IOException notOnThisSystem) {
            return OptionalLong.empty();
        }
    }
}
