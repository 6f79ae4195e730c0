package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.Value;
import java.util.Map;

/** A binding, as far as matching needs to know it. */
public interface Route {
    String key();

    Map<String, Value> arguments();

    String destinationName();

    /** Returns what tells its destination from others. */
    default Object destination() {
        return destinationName();
    }
}
