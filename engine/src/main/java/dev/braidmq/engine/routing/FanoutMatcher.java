package dev.braidmq.engine.routing;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Matches every binding. */
final class FanoutMatcher<R extends Route> implements Matcher<R> {
    private final Set<R> routes = new LinkedHashSet<>();

    @Override
    public void add(R route) {
        routes.add(route);
    }

    @Override
    public void remove(R route) {
        routes.remove(route);
    }

    @Override
    public void match(Routable message, List<R> matches) {
        matches.addAll(routes);
    }
}
