package dev.braidmq.engine.routing;

import dev.braidmq.store.index.KeyedSet;
import java.util.List;

/** Matches every binding. */
final class FanoutMatcher<R extends Route> implements Matcher<R> {
    private final KeyedSet<R, R> routes = KeyedSet.ofElements();

    @Override
    public void add(R route) {
        routes.add(route);
    }

    @Override
    public void remove(R route) {
        routes.removeKey(route);
    }

    @Override
    public void match(Routable message, List<R> matches) {
        routes.addTo(matches);
    }
}
