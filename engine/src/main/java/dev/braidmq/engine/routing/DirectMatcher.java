package dev.braidmq.engine.routing;

import java.util.List;

/** Matches the bindings whose key equals a routing key. */
final class DirectMatcher<R extends Route> implements Matcher<R> {
    private final RoutesByKey<String, R> byKey = new RoutesByKey<>(Route::key);

    @Override
    public void add(R route) {
        byKey.add(route);
    }

    @Override
    public void remove(R route) {
        byKey.remove(route);
    }

    @Override
    public void match(Routable message, List<R> matches) {
        for (int i = 0; i < message.keys().size(); i++) {
            byKey.find(message.keys().get(i), matches);
        }
    }
}
