package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;
import dev.braidmq.engine.routing.Route;
import java.util.Map;

/** A route from an exchange. All four parts are its identity. */
record Binding(Exchange source, Destination destination, String key, Map<String, Value> arguments) implements Route {
    @Override
    public String destinationName() {
        return destination.name;
    }
}
