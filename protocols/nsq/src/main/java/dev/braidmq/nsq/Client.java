package dev.braidmq.nsq;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.value.Value;
import java.util.Map;
import java.util.TreeMap;

/** What the statistics say of one connection. */
final class Client {
    private static final int MAX_COUNTED_TOPICS = 64;

    // nsqd's numbers for the states of a connection.
    static final int NEW = 0;
    static final int SUBSCRIBED = 3;
    static final int CLOSING = 4;

    final String address;
    final Map<String, Long> published = new TreeMap<>();
    Identity identity = Identity.DEFAULT;
    String vhost = "";
    int state = NEW;
    int readyCount;
    long messageCount;
    long finishCount;
    long requeueCount;

    private final long connectSeconds = System.currentTimeMillis() / 1000;

    Client(String address) {
        this.address = address;
    }

    void countPublished(String topic, long count) {
        if (published.size() < MAX_COUNTED_TOPICS || published.containsKey(topic)) {
            published.merge(topic, count, Long::sum);
        }
    }

    /** Returns what it has said of itself, by the names that AMQP's clients use. */
    Map<String, Value> properties() {
        return Map.of(
                "connection_name", new Value.Chars(identity.clientId()),
                "hostname", new Value.Chars(identity.hostname()),
                "product", new Value.Chars(identity.userAgent()));
    }

    ObjectNode describe(int inFlightCount) {
        return Json.object()
                .put("client_id", identity.clientId())
                .put("hostname", identity.hostname())
                .put("version", "V2")
                .put("remote_address", address)
                .put("state", state)
                .put("ready_count", readyCount)
                .put("in_flight_count", inFlightCount)
                .put("message_count", messageCount)
                .put("finish_count", finishCount)
                .put("requeue_count", requeueCount)
                .put("connect_ts", connectSeconds)
                .put("sample_rate", identity.sampleRate())
                .put("deflate", identity.deflate())
                .put("snappy", identity.snappy())
                .put("tls", identity.tls())
                .put("user_agent", identity.userAgent());
    }
}
