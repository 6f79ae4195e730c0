package dev.braidmq.engine.routing;

import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.value.Value;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A message being routed. Its headers are decoded at most once, and only if an exchange asks. */
public final class Routable {
    private final Envelope envelope;
    private final Dialect dialect;
    private final List<String> keys;
    private @Nullable Map<String, Value> headers;

    public Routable(Envelope envelope, Dialect dialect) {
        this.envelope = envelope;
        this.dialect = dialect;
        if (envelope.copyKeys().isEmpty() && envelope.blindKeys().isEmpty()) {
            keys = List.of(envelope.routingKey());
        } else {
            Set<String> distinct = new LinkedHashSet<>(List.of(envelope.routingKey()));
            distinct.addAll(envelope.copyKeys());
            distinct.addAll(envelope.blindKeys());
            keys = List.copyOf(distinct);
        }
    }

    /** Returns the routing key, then any further ones, each once. */
    public List<String> keys() {
        return keys;
    }

    public Map<String, Value> headers() {
        if (headers == null) {
            headers = dialect.headers(envelope);
        }
        return headers;
    }

    @Nullable
    Value property(String name) {
        return dialect.property(envelope, name);
    }
}
