package dev.braidmq.admin;

import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.cluster.ClusterMetrics;
import dev.braidmq.admin.management.ManagementApi;
import dev.braidmq.admin.routing.AccessLevel;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Document;
import dev.braidmq.admin.routing.Memory;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.admin.routing.SpaceSurvey;
import dev.braidmq.admin.routing.Totals;
import dev.braidmq.engine.catalog.Backlog;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.catalog.DiskView;
import dev.braidmq.engine.catalog.ExchangeView;
import dev.braidmq.engine.catalog.GroupView;
import dev.braidmq.engine.catalog.QueueView;
import dev.braidmq.engine.catalog.SpaceHolder;
import dev.braidmq.engine.catalog.TopicView;
import dev.braidmq.engine.keyspace.ListView;
import dev.braidmq.engine.link.LinkStatus;
import dev.braidmq.engine.runtime.MemoryUse;
import dev.braidmq.engine.session.Connections;
import dev.braidmq.engine.stats.Flow;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.net.Tls;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Prometheus metrics, for the vhosts that the scraper may see. */
final class Metrics {
    // Damage is each node's own, so a cluster's followers have this one too.
    static final String DAMAGE = "braid_damage_set_aside";
    static final String DAMAGE_HELP = "Damaged messages, chunks and index pages that wait for an operator.";

    private static final double NANOS_PER_SECOND = 1e9;

    private record Counter(String name, String rabbitName, String help, Function<Flow, Flow.Count> count) {
        double total(Flow flow) {
            return (double) count.apply(flow).total();
        }
    }

    private static final Counter PUBLISHED =
            new Counter("published", "received", "Messages published", Flow::published);
    private static final Counter DELIVERED =
            new Counter("delivered", "delivered", "Messages delivered", Flow::delivered);
    private static final List<Counter> COUNTERS = List.of(
            PUBLISHED,
            DELIVERED,
            new Counter("redelivered", "redelivered", "Deliveries that were not a message's first", Flow::redelivered),
            new Counter("acknowledged", "acknowledged", "Messages that consumers finished", Flow::acknowledged));

    private final AdminContext context;
    private final Catalog catalog;
    private final @Nullable ClusterControl cluster;
    private final @Nullable Tls tls;

    Metrics(AdminContext context, @Nullable ClusterControl cluster, @Nullable Tls tls) {
        this.tls = tls;
        this.cluster = cluster;
        this.context = context;
        this.catalog = context.catalog();
    }

    void addTo(Routes routes) {
        routes.addSlow("GET /metrics", AccessLevel.SCRAPER, this::scrape);
    }

    private CompletableFuture<Response> scrape(Request request) {
        List<String> vhosts = request.vhosts();
        boolean perObject = request.query().flag("per_object", true);
        Document document = new Document(context).text(cluster == null ? "" : ClusterMetrics.of(cluster));
        Exposition out = new Exposition(document.text(TlsMetrics.of(tls)));
        return catalog.disk()
                .thenAcceptBoth(context.offEngine(Memory::measure), (disk, memory) -> addNode(out, disk, memory))
                .thenCompose(added -> SpaceSurvey.of(context, vhosts))
                .thenAccept(survey -> addHeldSpace(out, vhosts, survey))
                .thenCompose(added -> Totals.of(context, vhosts))
                .thenApply(totals -> {
                    addClients(out, vhosts);
                    new UndeliveredMetrics(catalog, vhosts).addTo(out);
                    DelayedMetrics.addTo(out, catalog, vhosts, perObject);
                    addRabbitTotals(out, vhosts, totals);
                    if (perObject) {
                        addQueues(out, catalog.queues(vhosts));
                        addTopics(out, catalog.topics(vhosts));
                        addGroups(out, catalog.groups(vhosts));
                        addExchanges(out, catalog.exchanges(vhosts));
                        addLists(out, catalog.lists(vhosts));
                        addLinks(out, catalog.links(vhosts));
                    }
                    return Response.streamed(Exposition.CONTENT_TYPE, document).atOnce();
                });
    }

    private static void addHeldSpace(Exposition out, List<String> vhosts, SpaceSurvey survey) {
        out.metric("braid_disk_held_bytes", "What each kind of thing holds. A shared body counts for each holder.");
        for (String vhost : vhosts) {
            for (SpaceHolder.Kind kind : SpaceHolder.Kind.values()) {
                out.sample(survey.bytesOf(vhost, kind), "vhost", vhost, "kind", kind.label());
            }
        }
    }

    private void addNode(Exposition out, DiskView disk, Memory memory) {
        out.metric("braid_build_info", "The release that is running.").sample(1, "version", AdminContext.version());
        out.metric("braid_uptime_seconds", "Time since the broker started.").sample(context.uptimeMillis() / 1e3);
        out.metric("braid_problems", "How many problems /health lists.")
                .sample(context.engine().problems().size());
        out.metric("braid_slow_requests_total", "Requests during which no other client was served for 100 ms or more.")
                .sample(context.gate().slices().slowRequestCount());
        out.metric(DAMAGE, DAMAGE_HELP).sample(context.engine().damage().all().size());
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
                        java.math.BigDecimal.valueOf(nanos, 9)
                                .stripTrailingZeros()
                                .toPlainString()));
        out.suffixed("_bucket", disk.syncCount(), "le", "+Inf");
        out.suffixed("_sum", disk.syncNanos() / NANOS_PER_SECOND);
        out.suffixed("_count", disk.syncCount());
        out.metric("braid_heap_used_bytes", "Heap in use, garbage included.").sample(memory.heapUsedBytes());
        out.metric("braid_heap_max_bytes", "The most that the heap may grow to.")
                .sample(memory.heapMaxBytes());
        out.metric("braid_direct_used_bytes", "Buffers outside the heap.").sample(memory.directBytes());
        out.metric("braid_redis_used_bytes", "What Redis's keys take of the heap.")
                .sample(catalog.keyspaceBytes());
        MemoryUse budget = context.engine().memoryUse();
        out.metric("braid_memory_limit_bytes", "The use of the memory budget at which creating more is refused.")
                .sample(budget.limitBytes());
        out.metric("braid_memory_used_bytes", "What each kind of thing takes of the memory budget.");
        budget.bytesByKind().forEach((kind, bytes) -> out.sample(bytes, "kind", kind));
        out.metric("braid_memory_refusals_total", "Requests that were refused for lack of memory.")
                .sample(budget.refusedCount());
        out.metric("rabbitmq_identity_info", "This node.")
                .sample(
                        1,
                        "rabbitmq_node",
                        ManagementApi.NODE,
                        "rabbitmq_cluster",
                        ManagementApi.CLUSTER,
                        "rabbitmq_endpoint",
                        "aggregated");
        out.metric("rabbitmq_build_info", "The release that Braid behaves as.")
                .sample(1, "rabbitmq_version", ManagementApi.VERSION);
        out.metric("rabbitmq_disk_space_available_bytes", "Free disk space.").sample(disk.freeBytes());
        out.metric("rabbitmq_disk_space_available_limit_bytes", "Below it, publishers are blocked.")
                .sample(disk.neededBytes());
        out.metric("rabbitmq_alarms_free_disk_space_watermark", "1 while they are.")
                .sample(disk.low() ? 1 : 0);
        out.metric("rabbitmq_process_resident_memory_bytes", "Heap and buffers in use.")
                .sample(memory.usedBytes());
        out.metric("rabbitmq_resident_memory_limit_bytes", "The heap's limit.").sample(memory.heapMaxBytes());
    }

    private void addClients(Exposition out, List<String> vhosts) {
        for (Counter counter : COUNTERS) {
            out.metric("braid_messages_" + counter.name + "_total", counter.help + ", by the client's protocol.");
            for (String vhost : vhosts) {
                catalog.flows(List.of(vhost))
                        .forEach((protocol, flow) ->
                                out.sample(counter.total(flow), "vhost", vhost, "protocol", protocol));
            }
        }
        out.metric("braid_connections", "Open connections.");
        context.engine()
                .connections()
                .countByProtocol(in(vhosts))
                .forEach((protocol, count) -> out.sample(count, "protocol", protocol));
    }

    private void addRabbitTotals(Exposition out, List<String> vhosts, Totals totals) {
        Connections connections = context.engine().connections();
        long ready = totals.queues.ready + totals.streams.ready;
        out.metric("rabbitmq_connections", "Open connections.")
                .sample(connections.list(in(vhosts)).size());
        out.metric("rabbitmq_channels", "Open channels.")
                .sample(connections.channels(in(vhosts)).size());
        out.metric("rabbitmq_consumers", "Consumers.")
                .sample(totals.queues.consumers + totals.streams.consumers + totals.groups.consumers);
        out.metric("rabbitmq_queues", "Queues and streams.").sample(totals.queues.count + totals.streams.count);
        out.metric("rabbitmq_queue_messages_ready", "Messages that are ready, or that streams retain.")
                .sample(ready);
        out.metric("rabbitmq_queue_messages_unacked", "Messages that consumers hold.")
                .sample(totals.queues.unacknowledged);
        out.metric("rabbitmq_queue_messages", "The sum of the two.").sample(ready + totals.queues.unacknowledged);
        Map<String, Flow> flows = new TreeMap<>(catalog.flows(vhosts));
        flows.putIfAbsent("amqp", Flow.NONE);
        for (Counter counter : COUNTERS) {
            out.metric("rabbitmq_global_messages_" + counter.rabbitName + "_total", counter.help + ".");
            flows.forEach((protocol, flow) ->
                    out.sample(counter.total(flow), "protocol", protocol.equals("amqp") ? "amqp091" : protocol));
        }
    }

    private static void addQueues(Exposition out, Roster<QueueView> queues) {
        Function<QueueView, String[]> labels = queue -> new String[] {"vhost", queue.vhost(), "queue", queue.name()};
        addBacklogs(out, "braid_queue", queues, labels, QueueView::backlog);
        out.metric("braid_queue_bytes", "Size of the bodies.")
                .samples(queues, labels, queue -> (double) queue.bodyBytes());
        addFlows(out, "braid_queue", COUNTERS, queues, labels, QueueView::flow);
    }

    private static void addTopics(Exposition out, Roster<TopicView> topics) {
        Function<TopicView, String[]> labels = topic -> new String[] {"vhost", topic.vhost(), "topic", topic.name()};
        out.metric("braid_topic_messages", "Messages retained.")
                .samples(topics, labels, topic -> (double) topic.messages());
        out.metric("braid_topic_bytes", "Size of their bodies.")
                .samples(topics, labels, topic -> (double) topic.bodyBytes());
        addFlows(out, "braid_topic", List.of(PUBLISHED, DELIVERED), topics, labels, TopicView::flow);
    }

    private static void addGroups(Exposition out, Roster<GroupView> groups) {
        Function<GroupView, String[]> labels = group -> new String[] {
            "vhost",
            group.vhost(),
            "topic",
            group.topic(),
            "group",
            group.name(),
            "kind",
            group.kind().label()
        };
        out.metric("braid_group_lag", "Messages not yet finished.")
                .samples(groups, labels, group -> (double) group.backlog().unfinished());
        addBacklogs(out, "braid_group", groups, labels, GroupView::backlog);
        out.metric("braid_group_lost_total", "Messages that a limit removed unfinished.")
                .samples(groups, labels, group -> (double) group.lost());
        out.metric("braid_group_away_seconds", "Time since it last had a consumer.")
                .samples(groups, labels, group -> group.awayMillis() / 1e3);
        addFlows(out, "braid_group", COUNTERS.subList(1, COUNTERS.size()), groups, labels, GroupView::flow);
    }

    private static void addExchanges(Exposition out, Roster<ExchangeView> exchanges) {
        addFlows(
                out,
                "braid_exchange",
                List.of(PUBLISHED, new Counter("routed", "", "Messages that a binding matched", Flow::delivered)),
                exchanges,
                exchange -> new String[] {"vhost", exchange.vhost(), "exchange", exchange.name()},
                ExchangeView::flow);
    }

    private static void addLists(Exposition out, Roster<ListView> lists) {
        out.metric("braid_list_length", "Items in a Redis list.")
                .samples(
                        lists,
                        list -> new String[] {
                            "vhost", list.vhost(), "db", Integer.toString(list.database()), "list", list.name()
                        },
                        list -> (double) list.length());
    }

    private static void addLinks(Exposition out, Roster<LinkStatus> links) {
        Function<LinkStatus, String[]> labels = link -> new String[] {
            "vhost", link.vhost(), "id", Long.toString(link.id()),
            "source", link.spec().source().toString(), "destination",
                    link.spec().destination().toString()
        };
        out.metric("braid_link_waiting", "Messages that a link has yet to carry.")
                .samples(links, labels, link -> (double) link.waiting());
        out.metric("braid_link_stalled", "1 while something stops it.")
                .samples(links, labels, link -> link.problem() == null ? 0 : 1);
        addFlows(out, "braid_link", List.of(DELIVERED), links, labels, LinkStatus::flow);
    }

    private static <T> void addBacklogs(
            Exposition out,
            String prefix,
            Roster<T> things,
            Function<T, String[]> labels,
            Function<T, Backlog> backlog) {
        out.metric(prefix + "_messages_ready", "Messages that wait for a consumer.")
                .samples(things, labels, thing -> (double) backlog.apply(thing).ready());
        out.metric(prefix + "_messages_unacknowledged", "Messages that consumers hold.")
                .samples(things, labels, thing -> (double) backlog.apply(thing).unacknowledged());
        out.metric(prefix + "_oldest_age_seconds", "Age of the oldest unfinished message, or 0.")
                .samples(things, labels, thing -> backlog.apply(thing).oldestAgeMillis() / 1e3);
        out.metric(prefix + "_consumers", "Consumers.")
                .samples(things, labels, thing -> backlog.apply(thing).consumers());
    }

    private static <T> void addFlows(
            Exposition out,
            String prefix,
            List<Counter> counters,
            Roster<T> things,
            Function<T, String[]> labels,
            Function<T, Flow> flow) {
        for (Counter counter : counters) {
            out.metric(prefix + "_" + counter.name + "_total", counter.help + ".")
                    .samples(things, labels, thing -> counter.total(flow.apply(thing)));
        }
    }

    private static Connections.Filter in(List<String> vhosts) {
        Set<String> chosen = Set.copyOf(vhosts);
        return (vhost, user, peer) -> chosen.contains(vhost);
    }
}
