package dev.braidmq.broker.protocol;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the system says of this process. On Linux it comes from {@code /proc}, which never waits for a disk. */
public final class ProcessFigures {
    private static final Pattern RESIDENT = Pattern.compile("VmRSS:\\s+(\\d+) kB");

    /** The 14th and 15th fields. The second is a name in brackets, which may hold anything. */
    private static final Pattern TIMES = Pattern.compile("(?s).*\\)(?: \\S+){11} (\\d+) (\\d+) ");

    private static final int TICK_MILLIS = 10;

    /** The time on a processor, in the program and in the kernel. */
    public record CpuTime(Duration user, Duration system) {}

    private ProcessFigures() {}

    /** It is empty on any system but Linux. */
    public static OptionalLong residentBytes() {
        Matcher line = RESIDENT.matcher(read("status"));
        return line.find() ? OptionalLong.of(Long.parseLong(line.group(1)) << 10) : OptionalLong.empty();
    }

    /** On any system but Linux, all of it counts as the program's. */
    public static CpuTime cpuTime() {
        Matcher ticks = TIMES.matcher(read("stat"));
        return ticks.lookingAt()
                ? new CpuTime(
                        Duration.ofMillis(TICK_MILLIS * Long.parseLong(ticks.group(1))),
                        Duration.ofMillis(TICK_MILLIS * Long.parseLong(ticks.group(2))))
                : new CpuTime(ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO), Duration.ZERO);
    }

    private static String read(String file) {
        try {
            return Files.readString(Path.of("/proc/self", file), StandardCharsets.ISO_8859_1);
        } catch (IOException notLinux) {
            return "";
        }
    }
}
