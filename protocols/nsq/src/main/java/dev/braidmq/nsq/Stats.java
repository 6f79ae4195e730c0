package dev.braidmq.nsq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.topic.TopicStatus;
import dev.braidmq.engine.topic.TopicStatus.ChannelStatus;
import dev.braidmq.engine.value.Text;
import dev.braidmq.net.http.HttpAnswer;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One answer to {@code /stats}, over the topics that the user may see. Every message is on disk, so both depths agree. */
final class Stats {
    private final NsqProtocol protocol;
    private final Query query;
    private final Session session;
    private final @Nullable String onlyChannel;
    private final boolean withClients;
    private final boolean isJson;

    // The topics so far, in the one form or the other.
    private final JsonItems topics = new JsonItems();
    private final StringBuilder lines = new StringBuilder();

    private final Set<String> shown = new HashSet<>();

    Stats(NsqProtocol protocol, Query query, Session session) {
        this.protocol = protocol;
        this.query = query;
        this.session = session;
        this.onlyChannel = query.get("channel");
        this.withClients = query.flag("include_clients", true);
        this.isJson = "json".equals(query.get("format"));
    }

    CompletableFuture<HttpAnswer> answer() {
        String onlyTopic = query.get("topic");
        if (onlyTopic == null || onlyTopic.isEmpty()) {
            return session.topics().forEach(this::add).thenApply(done -> finish());
        }
        session.topics().status(onlyTopic).ifPresent(this::add);
        return CompletableFuture.completedFuture(finish());
    }

    private void add(TopicStatus topic) {
        if (!isUnfiltered() && channelsOf(topic).findAny().isEmpty()) {
            return;
        }
        shown.add(topic.name());
        if (isJson) {
            topics.add(describe(topic));
        } else {
            addLines(describe(topic));
        }
    }

    private HttpAnswer finish() {
        String health = NsqHttp.health(protocol.engine.problems());
        if (!isJson) {
            return NsqHttp.text(
                    "Braid, as nsqd v" + NsqOptions.VERSION + "\nHealth: " + Text.printable(health) + "\n" + lines);
        }
        ObjectNode stats = Json.object()
                .put("version", NsqOptions.VERSION)
                .put("health", health)
                .put("start_time", protocol.startSeconds);

        if (query.flag("include_mem", true)) {
            Runtime runtime = Runtime.getRuntime();
            stats.putObject("memory")
                    .put("heap_in_use_bytes", runtime.totalMemory() - runtime.freeMemory())
                    .put("heap_idle_bytes", runtime.freeMemory());
        }
        stats.set("producers", nullIfEmpty(Json.array(withClients ? producers() : Stream.empty())));
        return NsqHttp.json(topics.isEmpty() ? stats.putNull("topics").toString() : topics.before("topics", stats));
    }

    private boolean isUnfiltered() {
        return onlyChannel == null || onlyChannel.isEmpty();
    }

    private Stream<ChannelStatus> channelsOf(TopicStatus topic) {
        return topic.channels().stream()
                .filter(channel -> isUnfiltered() || channel.name().equals(onlyChannel));
    }

    private ObjectNode describe(TopicStatus topic) {
        ObjectNode node = Json.object().put("topic_name", topic.name());
        node.set("channels", Json.array(channelsOf(topic).map(this::describe)));
        return withLatency(node.put("depth", topic.waiting())
                .put("backend_depth", topic.waiting())
                .put("message_count", topic.received())
                .put("message_bytes", topic.retainedBytes())
                .put("paused", topic.paused()));
    }

    private ObjectNode describe(ChannelStatus channel) {
        ObjectNode node = Json.object()
                .put("channel_name", channel.name())
                .put("depth", channel.ready())
                .put("backend_depth", channel.ready())
                .put("in_flight_count", channel.leased())
                .put("deferred_count", channel.deferred())
                .put("message_count", channel.received())
                .put("requeue_count", channel.requeued())
                .put("timeout_count", channel.timedOut())
                .put("lost_count", channel.lost())
                .put("client_count", channel.consumers().size());
        node.set(
                "clients",
                Json.array(channel.consumers().stream()
                        .filter(consumer -> withClients && consumer instanceof Subscriber)
                        .map(consumer -> ((Subscriber) consumer).describe())));
        return withLatency(node.put("paused", channel.paused()));
    }

    private Stream<ObjectNode> producers() {

        return protocol.producers.stream()
                .filter(client -> client.vhost.equals(session.vhostName()))
                .filter(client -> client.published.keySet().stream().anyMatch(shown::contains))
                .map(client -> client.describe(0)
                        .set(
                                "pub_counts",
                                Json.array(client.published.entrySet().stream()
                                        .filter(count -> shown.contains(count.getKey()))
                                        .map(count -> Json.object()
                                                .put("topic", count.getKey())
                                                .put("count", count.getValue())))));
    }

    /** This is what nsqd reports when it is not measuring latency. */
    private static ObjectNode withLatency(ObjectNode node) {
        node.putObject("e2e_processing_latency").put("count", 0).putNull("percentiles");
        return node;
    }

    private static JsonNode nullIfEmpty(ArrayNode items) {
        return items.isEmpty() ? NullNode.getInstance() : items;
    }

    private void addLines(JsonNode topic) {
        line(lines.append('\n'), 0, topic, "topic_name", "depth", "message_count");
        for (JsonNode channel : topic.path("channels")) {
            line(
                    lines,
                    1,
                    channel,
                    "channel_name",
                    "depth",
                    "in_flight_count",
                    "deferred_count",
                    "requeue_count",
                    "timeout_count",
                    "message_count");
            for (JsonNode client : channel.path("clients")) {
                line(lines, 2, client, "remote_address", "client_id", "ready_count", "in_flight_count", "finish_count");
            }
        }
    }

    private static void line(StringBuilder text, int depth, JsonNode node, String title, String... fields) {
        text.append("    ".repeat(depth))
                .append('[')
                .append(Text.printable(node.path(title).asText()))
                .append(']');
        for (String field : fields) {
            text.append(' ')
                    .append(field)
                    .append(": ")
                    .append(Text.printable(node.path(field).asText()));
        }
        text.append(node.path("paused").asBoolean() ? " (paused)\n" : "\n");
    }
}
