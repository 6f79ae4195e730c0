package dev.braidmq.admin.node;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.broker.protocol.Peers;
import dev.braidmq.engine.Engine;
import dev.braidmq.net.ConnectionLimit;
import dev.braidmq.net.Tls;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * This process, as RabbitMQ's tools know a node. It is for the engine thread.
 *
 * @param engine gives nothing while a cluster's node has no data open
 * @param listeners gives the open ports, by the names of their settings without {@code -port}
 * @param isReady says whether a client that came now would be served
 */
public record LocalNode(
        Supplier<Optional<Engine>> engine,
        @Nullable ClusterControl cluster,
        Supplier<Map<String, InetSocketAddress>> listeners,
        ConnectionLimit clients,
        @Nullable Tls tls,
        BooleanSupplier isReady) {

    /** The field in which a node tells another how much it has set aside as damaged. RabbitMQ's tools are not shown it. */
    public static final String DAMAGE_COUNT = "damage_set_aside";

    /** An engine that is being rebuilt never answers. */
    private static final int FIGURES_TIMEOUT_SECONDS = 2;

    public static String nameOf(String member) {
        return Peers.nodeName(member);
    }

    /** In a cluster this looks at every member, so call it once for a request. */
    public String name() {
        return nameOf(cluster == null ? "localhost" : cluster.view().node());
    }

    /** Returns the open ports, by RabbitMQ's names for their protocols. */
    public Map<String, InetSocketAddress> protocols() {
        Map<String, InetSocketAddress> named = new LinkedHashMap<>();
        listeners.get().forEach((name, address) -> named.put(name.equals("amqps") ? "amqp/ssl" : name, address));
        return named;
    }

    /** Returns all its figures, for another node. It blocks, so unlike the rest it is for another thread. */
    public byte[] figuresAsJson(Executor engineThread) throws IOException {
        try {
            ObjectNode row = completedFuture(this)
                    .thenComposeAsync(LocalNode::figuresWithDamage, engineThread)
                    .orTimeout(FIGURES_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .join();
            return Json.write(row.setAll(ProcessFigures.measure()));
        } catch (CompletionException e) {
            throw new IOException("it cannot measure its data folder now", e);
        }
    }

    private CompletableFuture<ObjectNode> figuresWithDamage() {
        int count = engine.get().map(open -> open.damage().all().size()).orElse(0);
        return figures().thenApply(row -> row.put(DAMAGE_COUNT, count));
    }

    /** Returns the figures that the broker keeps. {@link ProcessFigures} has the rest. */
    public CompletableFuture<ObjectNode> figures() {
        ObjectNode row = Json.object()
                .put("sockets_used", clients.used())
                .put("sockets_total", clients.max())
                .put("mem_alarm", engine.get().filter(Engine::isShortOfMemory).isPresent())
                .put("being_drained", false)
                .put("rates_mode", "basic");
        row.putArray("partitions");
        row.putArray("enabled_plugins");
        Engine open = engine.get().orElse(null);
        if (open == null) {
            return completedFuture(row);
        }
        row.put("uptime", open.uptimeMillis());
        return open.catalog()
                .disk()
                .thenApply(disk -> row.put("disk_free", disk.freeBytes())
                        .put("disk_free_limit", disk.neededBytes())
                        .put("disk_free_alarm", disk.low())
                        .put("io_sync_count", disk.syncCount())
                        .put("io_sync_avg_time", disk.syncNanos() / 1e6 / Math.max(1, disk.syncCount())));
    }
}
