package dev.braidmq.admin.routing;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import dev.braidmq.broker.protocol.ProcessFigures;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;

/**
 * What this process takes of the system, and what it may.
 *
 * @param residentBytes as Linux counts it. Elsewhere it is all that the JVM has committed.
 * @param limitBytes the container's limit, or else the machine's memory
 * @param maxDescriptors 0, as the count of open ones is, on a system that has no such limit
 */
public record ProcessUse(
        long residentBytes, long limitBytes, long openDescriptors, long maxDescriptors, long cpuNanos, Memory jvm) {

    /** It reads files, so it is for the worker. */
    public static ProcessUse measure() {
        Memory jvm = Memory.measure();
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        UnixOperatingSystemMXBean unix = system instanceof UnixOperatingSystemMXBean found ? found : null;
        return new ProcessUse(
                ProcessFigures.residentBytes().orElseGet(() -> committedBytes(jvm)),
                system.getTotalMemorySize(),
                unix == null ? 0 : unix.getOpenFileDescriptorCount(),
                unix == null ? 0 : unix.getMaxFileDescriptorCount(),
                system.getProcessCpuTime(),
                jvm);
    }

    /** Whether less than a twentieth of the file descriptors is left. */
    public boolean isShortOfDescriptors() {
        return openDescriptors > maxDescriptors - maxDescriptors / 20;
    }

    private static long committedBytes(Memory jvm) {
        MemoryMXBean pools = ManagementFactory.getMemoryMXBean();
        return pools.getHeapMemoryUsage().getCommitted()
                + pools.getNonHeapMemoryUsage().getCommitted()
                + jvm.directBytes();
    }
}
