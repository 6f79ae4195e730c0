package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.Value;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The bindings of one exchange, arranged for its type. A route is added at most once, and removed only if added. */
public interface Matcher<R extends Route> {
    void add(R route);

    void remove(R route);

    /** Adds the routes that a message takes to a list, each once. */
    void match(Routable message, List<R> matches);

    /** Says what is wrong with a binding's key or arguments, if anything is. */
    default @Nullable String problemWith(String key, Map<String, Value> arguments) {
        return null;
    }
}
