package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.node.PeerProblems;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Memory;
import dev.braidmq.admin.routing.RedisBacklog;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.admin.routing.Totals;
import dev.braidmq.engine.catalog.DiskView;
import dev.braidmq.engine.catalog.UndeliverableView;
import dev.braidmq.engine.deadletter.WaitingDeadLetters;
import dev.braidmq.engine.runtime.MemoryUse;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.net.Network;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The broker at a glance. It does not wait for the log, so that it answers when the disk is the trouble. */
final class StatusRoutes {
    private static final int MAX_ROWS = 20;

    private final AdminContext context;
    private final @Nullable ClusterControl cluster;

    StatusRoutes(AdminContext context, @Nullable ClusterControl cluster) {
        this.cluster = cluster;
        this.context = context;
    }

    void addTo(Routes routes) {
        routes.addSlow(route("GET /status"), MANAGEMENT, this::status);
        routes.addSlow(route("GET /status/{vhost}"), MANAGEMENT, this::status);
    }

    private CompletableFuture<Response> status(Request request) {
        return cluster == null
                ? status(request, List.of())
                : PeerProblems.of(cluster).thenComposeAsync(ofPeers -> status(request, ofPeers), context.loop());
    }

    private CompletableFuture<Response> status(Request request, List<String> ofPeers) {
        List<String> problems = new ArrayList<>(context.engine().problems(request.vhosts()::contains));
        problems.addAll(ofPeers);
        ObjectNode status = Json.object()
                .put("version", AdminContext.version())
                .put("uptime_ms", context.uptimeMillis())
                .put("healthy", problems.isEmpty());
        problems.forEach(status.putArray("problems")::add);
        ArrayNode damage = status.putArray("damage");
        DamageRoutes.in(context, request.vhosts()).stream()
                .limit(MAX_ROWS)
                .map(one -> DamageRoutes.describe(one, request.vhosts()))
                .forEach(damage::add);
        ObjectNode listeners = status.putObject("listeners");
        context.listeners().get().forEach((name, address) -> listeners.put(name, Network.show(address)));
        return context.catalog()
                .disk()
                .thenAcceptBoth(context.offEngine(Memory::measure), (disk, memory) -> putNode(status, disk, memory))
                .thenCompose(added -> Totals.of(context, request.vhosts()))
                .thenCombine(RedisBacklog.of(context, request.vhosts()), (totals, redis) -> {
                    putProtocols(status.putArray("protocols"), request);
                    putTotals(status, request.vhosts(), totals, redis);
                    putUndelivered(status, request.vhosts());
                    return Response.ok(status).atOnce();
                });
    }

    private void putNode(ObjectNode status, DiskView disk, Memory memory) {
        status.putObject("disk")
                .put("used_bytes", disk.usedBytes())
                .put("free_bytes", disk.freeBytes())
                .put("needed_bytes", disk.neededBytes())
                .put("alarm", disk.low())
                .put("syncs", disk.syncCount())
                .put("mean_sync_ms", disk.syncNanos() / 1e6 / Math.max(1, disk.syncCount()));
        MemoryUse use = context.engine().memoryUse();
        ObjectNode budget = status.putObject("memory")
                .put("heap_used_bytes", memory.heapUsedBytes())
                .put("heap_max_bytes", memory.heapMaxBytes())
                .put("direct_bytes", memory.directBytes())
                .put("redis_bytes", context.catalog().keyspaceBytes())
                .putObject("budget")
                .put("used_bytes", use.usedBytes())
                .put("limit_bytes", use.limitBytes())
                .put("largest", use.largestKind())
                .put("refusals", use.refusedCount());
        use.bytesByKind().forEach(budget.putObject("by_kind")::put);
    }

    private void putProtocols(ArrayNode protocols, Request request) {
        Map<String, Integer> connections = context.engine().connections().countByProtocol(request.visibleConnections());
        context.catalog()
                .flows(request.vhosts())
                .forEach((protocol, flow) -> Rows.put(
                        protocols
                                .addObject()
                                .put("name", protocol)
                                .put("connections", connections.getOrDefault(protocol, 0)),
                        flow));
    }

    private void putUndelivered(ObjectNode status, List<String> vhosts) {
        ArrayNode kept = status.putArray("undeliverable");
        Roster<UndeliverableView> reasons = context.catalog().undeliverables(vhosts);
        IntStream.range(0, reasons.size())
                .mapToObj(reasons::view)
                .filter(Objects::nonNull)
                .limit(MAX_ROWS)
                .forEach(reason -> kept.add(UndeliverableRoutes.describe(reason)));
        ArrayNode waiting = status.putArray("waiting_dead_letters");
        context.catalog().waitingDeadLetters(vhosts).stream()
                .sorted(Comparator.comparingLong(WaitingDeadLetters::count).reversed())
                .limit(MAX_ROWS)
                .forEach(letters -> waiting.addObject()
                        .put("vhost", letters.vhost())
                        .put("queue", letters.queue())
                        .put("deleted", letters.deleted())
                        .put("messages", letters.count())
                        .put("obstacle", letters.obstacle()));
    }

    private void putTotals(ObjectNode status, List<String> vhosts, Totals totals, RedisBacklog redis) {
        status.putObject("counts")
                .put("vhosts", vhosts.size())
                .put("exchanges", context.catalog().exchanges(vhosts).size())
                .put("queues", totals.queues.count)
                .put("topics", context.catalog().topics(vhosts).size())
                .put("groups", totals.groups.count)
                .put("abandoned_groups", totals.abandonedCount)
                .put("lists", redis.total.listCount())
                .put("consumers", totals.queues.consumers + totals.streams.consumers + totals.groups.consumers);
        status.putObject("messages")
                .put("ready", totals.queues.ready + totals.groups.ready + redis.total.ready())
                .put(
                        "unacknowledged",
                        totals.queues.unacknowledged + totals.groups.unacknowledged + redis.total.unacknowledged())
                .put("ready_in_lists", redis.total.inLists())
                .put("ready_in_redis_streams", redis.total.inStreams())
                .put("ready_in_sorted_sets", redis.total.inSortedSets())
                .put("scheduled", redis.total.scheduled());
        ArrayNode keys = status.putArray("largest_redis_backlogs");
        redis.largest.forEach(key -> keys.add(Rows.named(key.vhost(), key.name())
                .put("db", key.database())
                .put("type", key.type().label())
                .put("ready", key.jobs().ready())
                .put("scheduled", key.jobs().scheduled())
                .put("unacknowledged", key.jobs().unacknowledged())));
        ArrayNode abandoned = status.putArray("abandoned_groups");
        totals.abandoned.forEach(group -> abandoned.add(GroupRoutes.describe(group)));
        ArrayNode largest = status.putArray("largest_backlogs");
        for (Totals.Waiting waiting : totals.largest) {
            ObjectNode row = largest.addObject().put("vhost", waiting.vhost()).put("address", waiting.address());
            Rows.put(Rows.put(row, waiting.backlog()), waiting.flow());
        }
    }
}
