package dev.braidmq.admin.routing;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.http.HttpCall;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The table of routes. It finds a request's route, checks who is asking, and turns refusals into statuses.
 *
 * <p>A route is written as {@code "GET /api/queues/{vhost}"}, where braces stand for a name. The first that matches wins.
 */
public final class Routes {
    /** Where Braid's own routes are. */
    public static final String OWN = "/api/braid/v1";

    public static final int MAX_BODY_BYTES = 64 << 10;

    /** Room for a message of 16 MiB in base64. */
    public static final int MAX_LARGE_BODY_BYTES = 24 << 20;

    private record Route(
            String method,
            List<String> path,
            AccessLevel accessLevel,
            boolean large,
            Function<Request, CompletableFuture<Response>> handler) {

        /** Returns the variable parts of a path, or null if it is not this route's. */
        @Nullable
        Map<String, String> match(List<String> parts) {
            if (parts.size() != path.size()) {
                return null;
            }
            Map<String, String> names = new HashMap<>();
            for (int i = 0; i < parts.size(); i++) {
                String expected = path.get(i);
                if (expected.startsWith("{")) {
                    names.put(expected.substring(1, expected.length() - 1), parts.get(i));
                } else if (!expected.equals(parts.get(i))) {
                    return null;
                }
            }
            return names;
        }
    }

    private final AdminContext context;
    private final Authentication authentication;
    private final List<Route> routes = new ArrayList<>();

    public Routes(AdminContext context, Authentication authentication) {
        this.context = context;
        this.authentication = authentication;
    }

    public void add(String route, AccessLevel accessLevel, Function<Request, Response> handler) {
        addSlow(route, accessLevel, request -> completedFuture(handler.apply(request)));
    }

    /** Adds a route whose answer comes later, on the engine thread. */
    public void addSlow(String route, AccessLevel accessLevel, Function<Request, CompletableFuture<Response>> handler) {
        add(route, accessLevel, false, handler);
    }

    /** Adds a route whose body may be large, and is therefore to be read with {@link Request#bytes} on the worker. */
    public void addLarge(
            String route, AccessLevel accessLevel, Function<Request, CompletableFuture<Response>> handler) {
        add(route, accessLevel, true, handler);
    }

    /** Returns every route, as it was written. */
    public List<String> all() {
        return routes.stream()
                .map(route -> route.method + " /" + String.join("/", route.path))
                .toList();
    }

    public int maxBodyBytes(String method, String uri) {
        List<String> parts =
                Arrays.asList(uri.split("\\?", 2)[0].replaceFirst("^/+", "").split("/"));
        boolean large = routes.stream()
                .anyMatch(route -> route.large && route.method.equals(method) && route.match(parts) != null);
        return large ? MAX_LARGE_BODY_BYTES : MAX_BODY_BYTES;
    }

    /** Answers a request. The future completes on the engine thread. */
    public CompletableFuture<Response> answer(HttpCall call) {
        return completedFuture(call)
                .thenCompose(this::route)
                .exceptionallyCompose(failure -> responseTo(call, failure));
    }

    private void add(
            String route,
            AccessLevel accessLevel,
            boolean large,
            Function<Request, CompletableFuture<Response>> handler) {
        String[] words = route.split(" ", 2);
        routes.add(new Route(words[0], Target.of(words[1]).parts(), accessLevel, large, handler));
    }

    private CompletableFuture<Response> route(HttpCall call) {
        Target target = Target.of(call.uri());
        Set<String> allowed = new TreeSet<>();
        for (Route route : routes) {
            Map<String, String> names = route.match(target.parts());
            if (names != null && route.method.equals(call.method())) {
                return handle(route, call, names, target)
                        .thenApply(response -> response.ignoring(target.historyParameters()));
            } else if (names != null) {
                allowed.add(route.method);
            }
        }
        String methods = String.join(", ", allowed);
        return completedFuture(
                allowed.isEmpty()
                        ? Errors.of(call, 404, "no such path")
                        : Response.error(405, "this path takes only " + methods).with("allow", methods));
    }

    private CompletableFuture<Response> handle(Route route, HttpCall call, Map<String, String> names, Target target) {
        if (!route.large && call.body().length > MAX_BODY_BYTES) {
            throw new Failure(413, "a body may have at most " + MAX_BODY_BYTES + " bytes");
        }
        boolean changes = !route.method.equals("GET");
        if (changes) {
            Authentication.refuseOtherSites(call);
        }
        if (route.accessLevel == AccessLevel.ANYONE) {
            return route.handler.apply(new Request(context, call, null, names, target.query()));
        }
        return authentication.admit(call, route.accessLevel).thenCompose(principal -> {
            CompletableFuture<Void> room = changes ? context.roomToChange() : CompletableFuture.allOf();
            return room.thenCompose(ready -> {
                context.catalog().readClock();
                Request request = new Request(context, call, principal, names, target.query());
                return request.timedCall(() -> route.handler.apply(request));
            });
        });
    }

    private static CompletableFuture<Response> responseTo(HttpCall call, Throwable failure) {
        Throwable cause = Failure.causeOf(failure);
        if (cause instanceof Refusal refusal) {
            return completedFuture(
                    switch (refusal.kind()) {
                        case NOT_FOUND -> Errors.of(call, 404, refusal.text());
                        case ACCESS_REFUSED -> Errors.accessRefused(call, refusal.text());
                        case PRECONDITION_FAILED, UNSUPPORTED, LOCKED, LIMIT_REACHED ->
                            Response.error(400, refusal.text());
                        case NO_MEMORY, NO_SPACE -> Response.error(507, refusal.text());
                    });
        } else if (cause instanceof Failure known) {
            return completedFuture(Errors.of(call, known.status(), String.valueOf(known.getMessage())));
        } else if (cause instanceof java.util.concurrent.CancellationException) {
            return completedFuture(
                    Response.error(503, "the work was cut short, as the broker is stopping or access was taken away"));
        } else if (cause instanceof IOException unreadable) {
            // The store has logged it, and its message names the file.
            return completedFuture(Response.error(500, String.valueOf(unreadable.getMessage())));
        } else if (cause instanceof IllegalArgumentException invalid) {
            return completedFuture(Response.error(400, String.valueOf(invalid.getMessage())));
        }
        return CompletableFuture.failedFuture(cause);
    }
}
