package dev.braidmq.admin;

import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Totals;
import dev.braidmq.engine.catalog.QueueView;
import dev.braidmq.engine.session.Connections;
import dev.braidmq.engine.stats.Flow;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Roster;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** Clients and queues under the names of RabbitMQ's Prometheus plugin. A stream counts as a queue, with all it retains as ready. */
final class RabbitMetrics {
    private static final String COARSE = "queue_coarse_metrics";
    private static final String CONSUMER_COUNT = "queue_consumer_count";
    private static final String FINE = "queue_metrics";
    private static final List<String> FAMILIES = List.of(COARSE, CONSUMER_COUNT, FINE);

    private record OfAQueue(String name, String help, Set<String> families, ToLongFunction<QueueView> value) {}

    private static final OfAQueue READY = new OfAQueue(
            "messages_ready",
            "Messages that are ready, or that streams retain.",
            Set.of(COARSE),
            queue -> queue.backlog().ready());
    private static final OfAQueue UNACKED = new OfAQueue(
            "messages_unacked",
            "Messages that consumers hold.",
            Set.of(COARSE),
            queue -> queue.backlog().unacknowledged());
    private static final OfAQueue MESSAGES = new OfAQueue(
            "messages",
            "The sum of the two, and those that wait to be retried.",
            Set.of(COARSE),
            queue -> queue.backlog().unfinished());
    private static final OfAQueue CONSUMERS = new OfAQueue(
            "consumers",
            "Consumers of queues and streams.",
            Set.of(CONSUMER_COUNT, FINE),
            queue -> queue.backlog().consumers());
    private static final OfAQueue BYTES =
            new OfAQueue("messages_bytes", "Size of the bodies.", Set.of(FINE), QueueView::bodyBytes);

    private final AdminContext context;
    private final List<String> vhosts;
    private final Exposition out;

    RabbitMetrics(AdminContext context, List<String> vhosts, Exposition out) {
        this.context = context;
        this.vhosts = vhosts;
        this.out = out;
    }

    /** The leader counts every client and queue, so a sum over all nodes is right if the others count none. */
    static void addFollowers(Exposition out, boolean perObject) {
        addClients(out, 0, 0, 0, 0);
        if (!perObject) {
            addSums(out, 0, 0);
        }
    }

    void addTotals(Totals totals, boolean perObject) {
        Connections connections = context.engine().connections();
        long queues = totals.queues.count + totals.streams.count;
        long consumers = totals.queues.consumers + totals.streams.consumers;
        addClients(
                out,
                connections.list(Metrics.in(vhosts)).size(),
                connections.channels(Metrics.in(vhosts)).size(),
                consumers + totals.groups.consumers,
                queues);
        if (perObject) {
            addEachQueue("rabbitmq_queue_", FAMILIES);
        } else {
            addSums(out, totals.queues.ready + totals.streams.ready, totals.queues.unacknowledged);
            // Rules alert when it is 0, which without a queue would be false.
            if (queues > 0) {
                begin(out, "rabbitmq_queue_", CONSUMERS).sample(consumers);
            }
        }
        Map<String, Flow> flows = new TreeMap<>(context.catalog().flows(vhosts));
        flows.putIfAbsent("amqp", Flow.NONE);
        for (Counter counter : Counter.ALL) {
            out.metric("rabbitmq_global_messages_" + counter.rabbitName() + "_total", counter.help() + ".");
            flows.forEach((protocol, flow) ->
                    out.sample(counter.total(flow), "protocol", protocol.equals("amqp") ? "amqp091" : protocol));
        }
    }

    /** Adds the families that were asked for, or refuses. */
    void addDetailed(List<String> families) {
        for (String family : families) {
            if (!FAMILIES.contains(family)) {
                throw Refusal.precondition("there is no family '" + family + "'; ask for any of " + FAMILIES);
            }
        }
        addEachQueue("rabbitmq_detailed_queue_", families);
    }

    private void addEachQueue(String prefix, List<String> families) {
        Roster<QueueView> queues =
                context.catalog().queues(vhosts).followedBy(context.catalog().streams(vhosts));
        for (OfAQueue metric : List.of(READY, UNACKED, MESSAGES, CONSUMERS, BYTES)) {
            if (families.stream().anyMatch(metric.families::contains)) {
                begin(out, prefix, metric)
                        .samples(queues, queue -> new String[] {"vhost", queue.vhost(), "queue", queue.name()}, queue ->
                                (double) metric.value.applyAsLong(queue));
            }
        }
    }

    private static void addClients(Exposition out, long connections, long channels, long consumers, long queues) {
        out.metric("rabbitmq_connections", "Open connections.").sample(connections);
        out.metric("rabbitmq_channels", "Open channels.").sample(channels);
        out.metric("rabbitmq_consumers", "Consumers.").sample(consumers);
        out.metric("rabbitmq_queues", "Queues and streams.").sample(queues);
    }

    private static void addSums(Exposition out, long ready, long unacknowledged) {
        begin(out, "rabbitmq_queue_", READY).sample(ready);
        begin(out, "rabbitmq_queue_", UNACKED).sample(unacknowledged);
        begin(out, "rabbitmq_queue_", MESSAGES).sample(ready + unacknowledged);
    }

    private static Exposition begin(Exposition out, String prefix, OfAQueue metric) {
        return out.metric(prefix + metric.name, metric.help);
    }
}
