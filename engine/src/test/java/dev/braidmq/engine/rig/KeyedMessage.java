package dev.braidmq.engine.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A test's message with three numbers that can serve as keys. Each is in a header and in its body of JSON, and may be
 * {@link #NONE}. The key is also its routing key, and the identity its message id.
 *
 * @param id what no other has, not even a repeat of it
 */
public record KeyedMessage(int id, int key, int tenant, int identity, int priority, long ttlMillis, int paddingBytes) {
    public static final int NONE = -1;

    static final Dialect DIALECT = new Dialect() {
        @Override
        public int id() {
            return 98;
        }

        @Override
        public Map<String, Value> headers(Envelope envelope) {
            return in(envelope).fields();
        }

        @Override
        public Value property(Envelope envelope, String name) {
            return name.equals(MESSAGE_ID) ? headers(envelope).get(IDENTITY) : null;
        }
    };

    private static final String IDENTITY = "x-deduplication-header";

    public static KeyedMessage in(Envelope envelope) {
        ByteBuffer in = envelope.properties().duplicate();
        return new KeyedMessage(
                in.getInt(), in.getInt(), in.getInt(), in.getInt(), envelope.priority(), in.getLong(), in.getInt());
    }

    public KeyedMessage repeatedAs(int newId) {
        return new KeyedMessage(newId, key, tenant, identity, priority, ttlMillis, paddingBytes);
    }

    /** Returns the number that a setting such as {@code order-by} picks, or {@link #NONE} if that is null. */
    public int pickedBy(String selector) {
        return selector == null
                ? NONE
                : selector.endsWith("key") ? key : selector.endsWith("tenant") ? tenant : identity;
    }

    public Envelope envelope(String exchange) {
        ByteBuffer properties = ByteBuffer.allocate(28)
                .putInt(id)
                .putInt(key)
                .putInt(tenant)
                .putInt(identity)
                .putLong(ttlMillis)
                .putInt(paddingBytes)
                .flip();
        String routingKey = key == NONE ? "" : "k" + key;
        return new Envelope(
                exchange,
                routingKey,
                List.of(),
                List.of(),
                DIALECT.id(),
                properties,
                true,
                priority,
                ttlMillis,
                List.of());
    }

    /** The keys come last, so that in a large body they are in another part than its start. */
    public ByteBuffer body() {
        StringBuilder json = new StringBuilder("{\"id\":" + id + ",\"padding\":\"" + "x".repeat(paddingBytes) + "\"");
        fields().forEach((name, value) -> json.append(",\"" + name + "\":\"" + value.show() + "\""));
        return ByteBuffer.wrap(json.append('}').toString().getBytes(UTF_8));
    }

    private Map<String, Value> fields() {
        Map<String, Value> fields = new TreeMap<>();
        Map.of("key", key, "tenant", tenant, IDENTITY, identity).forEach((name, number) -> {
            if (number != NONE) {
                fields.put(name, new Value.Chars("k" + number));
            }
        });
        return fields;
    }
}
