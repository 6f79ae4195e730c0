package dev.braidmq.engine.rig;

import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.value.Value;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Reads the properties of a {@link TestMessage}, and tells a listener each time that routing asks for its headers. */
public record TestDialect(Consumer<Envelope> onRouted) implements Dialect {
    /** A message can be looked up by a routing key that starts with this. */
    public static final String KEY_PREFIX = "key";

    /** A routing key that starts with this is also the message's {@code x-deduplication-header}. */
    public static final String UNIQUE_PREFIX = "unique";

    /** A routing key that starts with this is also the key by which a group that reads in order keeps the message in line. */
    public static final String ORDER_PREFIX = "fifo";

    static final int ID = 99;

    @Override
    public int id() {
        return ID;
    }

    @Override
    public Map<String, Value> headers(Envelope envelope) {
        onRouted.accept(envelope);
        return Map.of("x-delay", new Value.Whole(TestMessage.in(envelope).delayMillis()));
    }

    @Override
    public Value header(Envelope envelope, String name) {
        return name.equals("x-deduplication-header") && envelope.routingKey().startsWith(UNIQUE_PREFIX)
                ? new Value.Chars(envelope.routingKey())
                : null;
    }

    @Override
    public Value property(Envelope envelope, String name) {
        return null;
    }

    @Override
    public String orderKey(Envelope envelope, String name) {
        return name == null && envelope.routingKey().startsWith(ORDER_PREFIX)
                ? envelope.routingKey()
                : Dialect.super.orderKey(envelope, name);
    }

    @Override
    public List<String> keys(Envelope envelope) {
        return envelope.routingKey().startsWith(KEY_PREFIX) ? List.of(envelope.routingKey()) : List.of();
    }
}
