package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.KeyHash;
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

    @Override
    public boolean equals(Object other) {
        return other instanceof Binding that
                && source.equals(that.source)
                && destination.equals(that.destination)
                && key.equals(that.key)
                && arguments.equals(that.arguments);
    }

    @Override
    public int hashCode() {
        return (31 * source.hashCode() + destination.hashCode()) * 31 + hashOf(key, arguments);
    }

    /** A map's own hash adds up those of its entries, and so is the same for many that differ in small numbers. */
    public static int hashOf(String key, Map<String, Value> arguments) {
        long hash = key.hashCode();
        for (Map.Entry<String, Value> argument : arguments.entrySet()) {
            hash += KeyHash.mix(((long) argument.getKey().hashCode() << Integer.SIZE)
                    + argument.getValue().hashCode());
        }
        return Long.hashCode(hash);
    }
}
