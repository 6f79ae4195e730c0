package dev.braidmq.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.braidmq.engine.Logins;
import dev.braidmq.engine.Principal;
import dev.braidmq.engine.Refusal;
import dev.braidmq.engine.access.User;
import dev.braidmq.net.http.HttpCall;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The table of routes. It finds a request's route, checks who is asking, and turns refusals into statuses. */
final class Routes {

    private static final String VARIABLE = "{}";

    private record Route(
            String method, List<String> path, boolean open, Function<Request, CompletableFuture<Response>> handler) {
        /** Returns the variable parts of a path, or null if it is not this route's. */
        @Nullable
        List<String> match(List<String> parts) {
            List<String> names = new ArrayList<>();
            for (int i = 0; i < parts.size() && parts.size() == path.size(); i++) {
                if (path.get(i).equals(VARIABLE)) {
                    names.add(parts.get(i));
                } else if (!path.get(i).equals(parts.get(i))) {
                    return null;
                }
            }
            return parts.size() == path.size() ? names : null;
        }
    }

    private final Logins logins;
    private final List<Route> routes = new ArrayList<>();

    Routes(Logins logins) {
        this.logins = logins;
    }

    /** Adds a route that anyone may read. */
    void open(String path, Function<Request, Response> handler) {
        routes.add(new Route("GET", split(path), true, request -> completedFuture(handler.apply(request))));
    }

    /** Adds a route for administrators. Each {@code {}} in the path stands for a name. */
    void add(String method, String path, Function<Request, Response> handler) {
        addSlow(method, path, request -> completedFuture(handler.apply(request)));
    }

    /** Adds a route for administrators whose answer comes later, on the engine thread. */
    void addSlow(String method, String path, Function<Request, CompletableFuture<Response>> handler) {
        routes.add(new Route(method, split(path), false, handler));
    }

    /** Answers a request. The future completes on the engine thread. */
    CompletableFuture<Response> answer(HttpCall call) {
        return completedFuture(call).thenCompose(this::route).exceptionallyCompose(Routes::responseTo);
    }

    private CompletableFuture<Response> route(HttpCall call) {
        List<String> parts = split(call.uri().split("\\?", 2)[0]).stream()
                .map(part -> URLDecoder.decode(part.replace("+", "%2B"), UTF_8))
                .toList();
        boolean pathExists = false;
        for (Route route : routes) {
            List<String> names = route.match(parts);
            pathExists |= names != null;
            if (names != null && route.method.equals(call.method())) {
                if (route.open) {
                    return route.handler.apply(new Request("", names, Json.readObject(new byte[0])));
                }
                return logIn(call).thenCompose(principal -> {
                    if (principal.isEmpty()) {
                        return completedFuture(Response.error(401, "Login failed"));
                    }
                    if (!logins.hasTag(principal.get(), User.ADMINISTRATOR)) {
                        return completedFuture(Response.error(401, "Not administrator user"));
                    }
                    return route.handler.apply(
                            new Request(principal.get().name(), names, Json.readObject(call.body())));
                });
            }
        }
        return completedFuture(
                pathExists
                        ? Response.error(405, "this path does not take that method")
                        : Response.error(404, "no such path"));
    }

    private CompletableFuture<Optional<Principal>> logIn(HttpCall call) {
        return call.credentials()
                .map(credentials -> logins.logIn(credentials, call.isFromLoopback()))
                .orElse(completedFuture(Optional.empty()));
    }

    private static List<String> split(String path) {
        return Arrays.stream(path.split("/")).filter(part -> !part.isEmpty()).toList();
    }

    private static CompletableFuture<Response> responseTo(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        if (cause instanceof Refusal refusal) {
            int status = switch (refusal.kind()) {
                case NOT_FOUND -> 404;
                case ACCESS_REFUSED, LOCKED -> 403;
                case PRECONDITION_FAILED, UNSUPPORTED -> 400;
            };
            return completedFuture(Response.error(status, refusal.text()));
        }
        if (cause instanceof IllegalArgumentException invalid) {
            return completedFuture(Response.error(400, String.valueOf(invalid.getMessage())));
        }
        return CompletableFuture.failedFuture(cause);
    }
}
