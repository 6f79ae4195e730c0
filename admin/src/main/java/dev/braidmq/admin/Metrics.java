package dev.braidmq.admin;

import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.cluster.ClusterMetrics;
import dev.braidmq.admin.routing.AccessLevel;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Document;
import dev.braidmq.admin.routing.ProcessUse;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.admin.routing.SpaceSurvey;
import dev.braidmq.admin.routing.Totals;
import dev.braidmq.engine.catalog.Backlog;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.catalog.ExchangeView;
import dev.braidmq.engine.catalog.GroupView;
import dev.braidmq.engine.catalog.QueueView;
import dev.braidmq.engine.catalog.SpaceHolder;
import dev.braidmq.engine.catalog.TopicView;
import dev.braidmq.engine.group.ConsumeMode;
import dev.braidmq.engine.keyspace.ListView;
import dev.braidmq.engine.keyspace.StreamView;
import dev.braidmq.engine.keyspace.data.WaitingJobs;
import dev.braidmq.engine.link.LinkStatus;
import dev.braidmq.engine.session.Connections;
import dev.braidmq.engine.stats.Flow;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.net.Tls;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Prometheus metrics, for the vhosts that the scraper may see. */
final class Metrics {
    static final String PATH = "/metrics";

    /** The same, with RabbitMQ's series for each queue in place of their sums. */
    static final String PER_OBJECT = PATH + "/per-object";

    /** Only some of RabbitMQ's series for each queue, under names of their own. */
    static final String DETAILED = PATH + "/detailed";

    static final List<String> PATHS = List.of(PATH, PER_OBJECT, DETAILED);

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
        routes.addSlow("GET " + PATH, AccessLevel.SCRAPER, request -> scrape(request, PATH));
        routes.addSlow("GET " + PER_OBJECT, AccessLevel.SCRAPER, request -> scrape(request, PER_OBJECT));
        routes.add("GET " + DETAILED, AccessLevel.SCRAPER, this::detailed);
    }

    private Response detailed(Request request) {
        List<String> asked = request.queryValues("vhost");
        List<String> vhosts = request.vhosts().stream()
                .filter(vhost -> asked.isEmpty() || asked.contains(vhost))
                .toList();
        Document document = new Document(context);
        Exposition out = new Exposition(document);
        new NodeMetrics(out, cluster).addIdentity(DETAILED);
        new RabbitMetrics(context, vhosts, out).addDetailed(request.queryValues("family"));
        return Response.streamed(Exposition.CONTENT_TYPE, document).atOnce();
    }

    private CompletableFuture<Response> scrape(Request request, String path) {
        List<String> vhosts = request.vhosts();
        boolean perObject = request.query().flag("per_object", true);
        Document document = new Document(context).text(cluster == null ? "" : ClusterMetrics.of(cluster));
        Exposition out = new Exposition(document.text(TlsMetrics.of(tls)));
        LimitMetrics.addTo(out, context.engine(), request);
        return catalog.disk()
                .thenAcceptBoth(
                        context.offEngine(ProcessUse::measure),
                        (disk, process) -> new NodeMetrics(out, cluster)
                                .addIdentity(path)
                                .addProcess(process)
                                .addData(context.engine(), disk))
                .thenCompose(added -> SpaceSurvey.of(context, vhosts))
                .thenAccept(survey -> addHeldSpace(out, vhosts, survey))
                .thenRun(() -> addWaitingJobs(out, catalog.waitingJobs(vhosts)))
                .thenCompose(added -> Totals.of(context, vhosts))
                .thenApply(totals -> {
                    addClients(out, vhosts);
                    new UndeliveredMetrics(catalog, vhosts).addTo(out);
                    DelayedMetrics.addTo(out, catalog, vhosts, perObject);
                    new RabbitMetrics(context, vhosts, out).addTotals(totals, path.equals(PER_OBJECT));
                    if (perObject) {
                        addQueues(out, catalog.queues(vhosts));
                        addTopics(out, catalog.topics(vhosts));
                        addGroups(out, catalog.groups(vhosts));
                        addExchanges(out, catalog.exchanges(vhosts));
                        addLists(out, catalog.lists(vhosts));
                        addRedisStreams(out, catalog.redisStreams(vhosts));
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

    private void addClients(Exposition out, List<String> vhosts) {
        for (Counter counter : Counter.ALL) {
            out.metric("braid_messages_" + counter.name() + "_total", counter.help() + ", by the client's protocol.");
            for (String vhost : vhosts) {
                catalog.flows(List.of(vhost))
                        .forEach((protocol, flow) ->
                                out.sample(counter.total(flow), "vhost", vhost, "protocol", protocol));
            }
        }
        out.metric("braid_slow_requests_total", "Requests during which no other client was served for 100 ms or more.")
                .sample(context.gate().slices().slowRequestCount());
        out.metric("braid_connections", "Open connections.");
        context.engine()
                .connections()
                .countByProtocol(in(vhosts))
                .forEach((protocol, count) -> out.sample(count, "protocol", protocol));
    }

    private static void addQueues(Exposition out, Roster<QueueView> queues) {
        Function<QueueView, String[]> labels = queue -> new String[] {"vhost", queue.vhost(), "queue", queue.name()};
        addBacklogs(out, "braid_queue", queues, labels, QueueView::backlog);
        out.metric("braid_queue_bytes", "Size of the bodies.")
                .samples(queues, labels, queue -> (double) queue.bodyBytes());
        addFlows(out, "braid_queue", Counter.ALL, queues, labels, QueueView::flow);
        out.metric("braid_queue_duplicates_total", "Messages left out as duplicates.")
                .samples(queues, labels, queue -> (double) queue.duplicates());
    }

    private static void addTopics(Exposition out, Roster<TopicView> topics) {
        Function<TopicView, String[]> labels = topic -> new String[] {"vhost", topic.vhost(), "topic", topic.name()};
        out.metric("braid_topic_messages", "Messages retained.")
                .samples(topics, labels, topic -> (double) topic.messages());
        out.metric("braid_topic_bytes", "Size of their bodies.")
                .samples(topics, labels, topic -> (double) topic.bodyBytes());
        addFlows(out, "braid_topic", List.of(Counter.PUBLISHED, Counter.DELIVERED), topics, labels, TopicView::flow);
        out.metric("braid_topic_duplicates_total", "Messages left out as duplicates.")
                .samples(topics, labels, topic -> (double) topic.duplicates());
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
        out.metric("braid_group_pop", "1 if it last read the topic by POP, and otherwise 0.")
                .samples(groups, labels, group -> group.mode() == ConsumeMode.Kind.POP ? 1 : 0);
        out.metric("braid_group_lost_total", "Messages that a limit removed unfinished.")
                .samples(groups, labels, group -> (double) group.lost());
        out.metric("braid_group_away_seconds", "Time since it last had a consumer.")
                .samples(groups, labels, group -> group.awayMillis() / 1e3);
        addFlows(out, "braid_group", Counter.ALL.subList(1, Counter.ALL.size()), groups, labels, GroupView::flow);
    }

    private static void addExchanges(Exposition out, Roster<ExchangeView> exchanges) {
        addFlows(
                out,
                "braid_exchange",
                List.of(
                        Counter.PUBLISHED,
                        new Counter("routed", "", "Messages that a binding matched", Flow::delivered)),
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

    private static void addRedisStreams(Exposition out, Roster<StreamView> streams) {
        Function<StreamView, String[]> labels = stream -> new String[] {
            "vhost", stream.vhost(), "db", Integer.toString(stream.database()), "stream", stream.name()
        };
        out.metric("braid_redis_stream_lag", "Entries that a Redis stream's groups have yet to be given.")
                .samples(streams, labels, stream -> (double) stream.ready());
        out.metric("braid_redis_stream_pending", "Entries that they have yet to acknowledge.")
                .samples(streams, labels, stream -> (double) stream.pending());
    }

    private static void addWaitingJobs(Exposition out, Map<String, WaitingJobs> byVhost) {
        out.metric(
                "braid_redis_messages_ready",
                "Items of lists, entries that streams' groups have yet to be given, and prioritized jobs.");
        byVhost.forEach((vhost, jobs) -> {
            out.sample(jobs.inLists(), "vhost", vhost, "type", "list");
            out.sample(jobs.inStreams(), "vhost", vhost, "type", "stream");
            out.sample(jobs.inSortedSets(), "vhost", vhost, "type", "zset");
        });
        out.metric("braid_redis_messages_scheduled", "Jobs in sorted sets that wait for a time, or for other jobs.");
        byVhost.forEach((vhost, jobs) -> out.sample(jobs.scheduled(), "vhost", vhost));
        out.metric(
                "braid_redis_messages_unacknowledged",
                "Pending entries of Redis streams' groups, and BullMQ's active jobs.");
        byVhost.forEach((vhost, jobs) -> out.sample(jobs.unacknowledged(), "vhost", vhost));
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
        addFlows(out, "braid_link", List.of(Counter.DELIVERED), links, labels, LinkStatus::flow);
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
            out.metric(prefix + "_" + counter.name() + "_total", counter.help() + ".")
                    .samples(things, labels, thing -> counter.total(flow.apply(thing)));
        }
    }

    static Connections.Filter in(List<String> vhosts) {
        Set<String> chosen = Set.copyOf(vhosts);
        return (vhost, user, peer) -> chosen.contains(vhost);
    }
}
