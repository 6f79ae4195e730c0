package dev.braidmq.admin;

import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.management.ManagementApi;
import dev.braidmq.admin.node.LocalNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Memory;
import dev.braidmq.admin.routing.ProcessUse;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.catalog.DiskView;
import dev.braidmq.engine.runtime.MemoryUse;
import dev.braidmq.engine.stats.BrokerCounts;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The metrics that every node has, whether or not it leads, under Braid's names and under RabbitMQ's. */
final class NodeMetrics {
    private static final double NANOS_PER_SECOND = 1e9;

    // The states that Erlang gives a link to another node.
    private static final int LINK_PENDING = 1;
    private static final int LINK_UP = 3;

    private final Exposition out;
    private final ClusterControl.@Nullable View cluster;

    NodeMetrics(Exposition out, @Nullable ClusterControl cluster) {
        this.out = out;
        this.cluster = cluster == null ? null : cluster.view();
    }

    /** Adds what RabbitMQ's rules join every other series with. */
    NodeMetrics addIdentity(String path) {
        String endpoint = path.equals(Metrics.PATH) ? "aggregated" : path.substring(path.lastIndexOf('/') + 1);
        out.metric("rabbitmq_identity_info", "This node.")
                .sample(
                        1,
                        "rabbitmq_node",
                        LocalNode.nameOf(cluster == null ? "localhost" : cluster.node()),
                        "rabbitmq_cluster",
                        ManagementApi.CLUSTER,
                        "rabbitmq_endpoint",
                        endpoint);
        return this;
    }

    /** Adds what a node has even with no data open. */
    NodeMetrics addProcess(ProcessUse process) {
        Memory memory = process.jvm();
        out.metric("braid_build_info", "The release that is running.").sample(1, "version", AdminContext.version());
        out.metric("rabbitmq_build_info", "The release that Braid behaves as.")
                .sample(1, "rabbitmq_version", ManagementApi.VERSION);
        out.metric("braid_heap_used_bytes", "Heap in use, garbage included.").sample(memory.heapUsedBytes());
        out.metric("braid_heap_max_bytes", "The most that the heap may grow to.")
                .sample(memory.heapMaxBytes());
        out.metric("braid_direct_used_bytes", "Buffers outside the heap.").sample(memory.directBytes());
        out.metric("process_cpu_seconds_total", "Processor time of all threads.")
                .sample(process.cpuNanos() / NANOS_PER_SECOND);
        out.metric("rabbitmq_process_resident_memory_bytes", "The memory that the process takes.")
                .sample(process.residentBytes());
        out.metric("rabbitmq_resident_memory_limit_bytes", "The container's limit, or else the machine's memory.")
                .sample(process.limitBytes());
        if (process.maxDescriptors() > 0) {
            out.metric("rabbitmq_process_open_fds", "Open file descriptors.").sample(process.openDescriptors());
            out.metric("rabbitmq_process_max_fds", "Their limit.").sample(process.maxDescriptors());
        }
        out.metric("rabbitmq_alarms_file_descriptor_limit", "1 while less than a twentieth of them is left.")
                .sample(process.isShortOfDescriptors() ? 1 : 0);
        if (cluster != null) {
            addLinks(cluster);
        }
        return this;
    }

    void addData(Engine engine, DiskView disk) {
        out.metric("braid_uptime_seconds", "Time since the broker started.").sample(engine.uptimeMillis() / 1e3);
        out.metric("braid_problems", "How many problems /health lists.")
                .sample(engine.problems().size());
        out.metric("braid_damage_set_aside", "Damaged messages, chunks and pages that wait for an operator.")
                .sample(engine.damage().all().size());
        addDisk(disk);
        addBudget(engine);
        addCounts(engine);
    }

    private void addLinks(ClusterControl.View view) {
        out.metric("erlang_vm_dist_node_state", "3 for another member that answers, and 1 for one that does not.");
        for (ClusterControl.Member member : view.members()) {
            if (!member.name().equals(view.node())) {
                out.sample(member.isReachable() ? LINK_UP : LINK_PENDING, "peer", LocalNode.nameOf(member.name()));
            }
        }
    }

    private void addDisk(DiskView disk) {
        out.metric("braid_disk_used_bytes", "Size of the data folder.").sample(disk.usedBytes());
        out.metric("braid_disk_free_bytes", "Free space on its disk.").sample(disk.freeBytes());
        out.metric("braid_disk_alarm", "1 while publishers are blocked for lack of space.")
                .sample(disk.low() ? 1 : 0);
        out.metric("braid_disk_reserve_alarm", "1 while the last of the space is kept for consuming and deleting.")
                .sample(disk.inReserve() ? 1 : 0);
        out.metric("braid_disk_files_bytes", "What the data folder's files are.");
        disk.parts().forEach((part, sizeBytes) -> out.sample(sizeBytes, "part", part));
        out.metric("braid_log_written_bytes_total", "Bytes ever written to the log.")
                .sample(disk.loggedBytes());
        out.metric("braid_sync_seconds", "histogram", "Time that syncing the log takes.");
        disk.syncsWithin()
                .forEach((nanos, count) -> out.suffixed(
                        "_bucket",
                        count,
                        "le",
                        BigDecimal.valueOf(nanos, 9).stripTrailingZeros().toPlainString()));
        out.suffixed("_bucket", disk.syncCount(), "le", "+Inf");
        out.suffixed("_sum", disk.syncNanos() / NANOS_PER_SECOND);
        out.suffixed("_count", disk.syncCount());
        out.metric("rabbitmq_disk_space_available_bytes", "Free disk space.").sample(disk.freeBytes());
        out.metric("rabbitmq_disk_space_available_limit_bytes", "Below it, publishers are blocked.")
                .sample(disk.neededBytes());
        out.metric("rabbitmq_alarms_free_disk_space_watermark", "1 while they are.")
                .sample(disk.low() ? 1 : 0);
    }

    private void addBudget(Engine engine) {
        out.metric("braid_redis_used_bytes", "What the cache of Redis's keys takes of the heap.")
                .sample(engine.catalog().keyspaceBytes());
        MemoryUse budget = engine.memoryUse();
        out.metric("braid_memory_limit_bytes", "The use of the memory budget at which creating more is refused.")
                .sample(budget.limitBytes());
        out.metric("braid_memory_used_bytes", "What each kind of thing takes of the memory budget.");
        budget.bytesByKind().forEach((kind, bytes) -> out.sample(bytes, "kind", kind));
        out.metric("braid_memory_refusals_total", "Requests that were refused for lack of memory.")
                .sample(budget.refusedCount());
        out.metric(
                        "rabbitmq_alarms_memory_used_watermark",
                        "1 while creating or writing is refused for lack of memory.")
                .sample(engine.isShortOfMemory() ? 1 : 0);
    }

    /** These are of all vhosts, or deleting one would look like a restart, and so like a burst. */
    private void addCounts(Engine engine) {
        BrokerCounts counts = engine.catalog().counts();
        out.metric("rabbitmq_connections_opened_total", "Connections opened.").sample(counts.openedConnections());
        out.metric("rabbitmq_connections_closed_total", "Connections closed.").sample(counts.closedConnections());
        for (String prefix : new String[] {"rabbitmq_channel", "rabbitmq_global"}) {
            out.metric(
                            prefix + "_messages_unroutable_dropped_total",
                            "Publishes that matched no binding, and were dropped.")
                    .sample(counts.droppedUnroutable());
            out.metric(prefix + "_messages_unroutable_returned_total", "Those that were mandatory, and were sent back.")
                    .sample(counts.returnedUnroutable());
        }
        out.metric("braid_logins_failed_total", "Logins that were refused.")
                .sample(engine.audit().failedLoginCount());
        out.metric(
                        "braid_log_lines_left_out_total",
                        "Lines of the audit trail and of connections that a flood kept out.")
                .sample(engine.audit().leftOutCount());
    }
}
