package dev.braidmq.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.braidmq.engine.Logins;
import dev.braidmq.engine.Principal;
import dev.braidmq.engine.Refusal;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.message.Text;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The table of routes. It finds a request's route, checks who is asking, and turns refusals into statuses. */
final class Api {
    private static final Logger LOG = LoggerFactory.getLogger(Api.class);
    private static final String VARIABLE = "{}";
    private static final String BASIC = "Basic ";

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

    Api(Logins logins) {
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

    /** Answers a request. The future never fails, and completes on the engine thread. */
    CompletableFuture<Response> answer(
            String method, String uri, @Nullable String authorization, byte[] body, boolean fromLoopback) {
        return completedFuture(uri)
                .thenCompose(target ->
                        route(method.equals("HEAD") ? "GET" : method, target, authorization, body, fromLoopback))
                .exceptionally(Api::responseTo);
    }

    private CompletableFuture<Response> route(
            String method, String uri, @Nullable String authorization, byte[] body, boolean fromLoopback) {
        List<String> parts = split(uri.split("\\?", 2)[0]).stream()
                .map(part -> URLDecoder.decode(part.replace("+", "%2B"), UTF_8))
                .toList();
        boolean pathExists = false;
        for (Route route : routes) {
            List<String> names = route.match(parts);
            pathExists |= names != null;
            if (names != null && route.method.equals(method)) {
                if (route.open) {
                    return route.handler.apply(new Request("", names, Json.readObject(new byte[0])));
                }
                return logIn(authorization, fromLoopback).thenCompose(principal -> {
                    if (principal.isEmpty()) {
                        return completedFuture(Response.error(401, "Login failed"));
                    }
                    if (!logins.hasTag(principal.get(), User.ADMINISTRATOR)) {
                        return completedFuture(Response.error(401, "Not administrator user"));
                    }
                    return route.handler.apply(new Request(principal.get().name(), names, Json.readObject(body)));
                });
            }
        }
        return completedFuture(
                pathExists
                        ? Response.error(405, "this path does not take that method")
                        : Response.error(404, "no such path"));
    }

    private CompletableFuture<Optional<Principal>> logIn(@Nullable String authorization, boolean fromLoopback) {
        if (authorization == null || !authorization.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            return completedFuture(Optional.empty());
        }
        String encoded = authorization.substring(BASIC.length()).strip();
        if (!encoded.matches("[A-Za-z0-9+/]+={0,2}")) {
            return completedFuture(Optional.empty());
        }
        String[] credentials = Text.decode(Base64.getDecoder().decode(encoded)).split(":", 2);
        return credentials.length == 2
                ? logins.logIn(credentials[0], credentials[1], fromLoopback)
                : completedFuture(Optional.empty());
    }

    private static List<String> split(String path) {
        return Arrays.stream(path.split("/")).filter(part -> !part.isEmpty()).toList();
    }

    private static Response responseTo(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        if (cause instanceof Refusal refusal) {
            int status = switch (refusal.kind()) {
                case NOT_FOUND -> 404;
                case ACCESS_REFUSED, LOCKED -> 403;
                case PRECONDITION_FAILED, UNSUPPORTED -> 400;
            };
            return Response.error(status, refusal.text());
        }
        if (cause instanceof IllegalArgumentException invalid) {
            return Response.error(400, String.valueOf(invalid.getMessage()));
        }
        LOG.error("An HTTP request failed", cause);
        return Response.error(500, "the broker could not handle this; its log says why");
    }
}
