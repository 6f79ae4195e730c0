package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Destination;
import java.util.Map;

/** A route from an exchange. All four parts are its identity. */
public record Binding(Exchange source, Destination destination, String key, Map<String, Value> arguments)
        implements Route {
    @Override
    public String destinationName() {
        return destination.name();
    }
}
