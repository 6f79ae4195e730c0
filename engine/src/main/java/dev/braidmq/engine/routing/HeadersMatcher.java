package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Matches the bindings whose arguments, all or any of them, are among a message's headers. */
final class HeadersMatcher<R extends Route> implements Matcher<R> {
    private static final String MODE = "x-match";
    private static final Set<String> MODES = Set.of("all", "any", "all-with-x", "any-with-x");

    private record Condition(boolean any, List<Map.Entry<String, Value>> wanted) {
        boolean holdsFor(Map<String, Value> headers) {
            for (Map.Entry<String, Value> field : wanted) {
                Value actual = headers.get(field.getKey());
                boolean found = actual != null
                        && (field.getValue() instanceof Value.Nothing || actual.equals(field.getValue()));
                if (found == any) {
                    return any;
                }
            }
            return !any;
        }
    }

    private final Map<R, Condition> conditions = new LinkedHashMap<>();

    @Override
    public void add(R route) {
        String mode = mode(route.arguments());
        List<Map.Entry<String, Value>> wanted = route.arguments().entrySet().stream()
                .filter(field -> !field.getKey().equals(MODE))
                .filter(field -> mode.endsWith("-with-x") || !field.getKey().startsWith("x-"))
                .toList();
        conditions.put(route, new Condition(mode.startsWith("any"), wanted));
    }

    @Override
    public void remove(R route) {
        conditions.remove(route);
    }

    @Override
    public void match(Routable message, List<R> matches) {
        conditions.forEach((route, condition) -> {
            if (condition.holdsFor(message.headers())) {
                matches.add(route);
            }
        });
    }

    @Override
    public @Nullable String problemWith(String key, Map<String, Value> arguments) {
        return MODES.contains(mode(arguments))
                ? null
                : "Invalid x-match field value '" + mode(arguments) + "'; expected all, any, all-with-x, or any-with-x";
    }

    private static String mode(Map<String, Value> arguments) {
        Value mode = arguments.get(MODE);
        return mode == null ? "all" : mode.show();
    }
}
