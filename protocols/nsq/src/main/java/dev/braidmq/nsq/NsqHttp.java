package dev.braidmq.nsq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.engine.access.Logins;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.Network;
import dev.braidmq.net.http.HttpAnswer;
import dev.braidmq.net.http.HttpCall;
import dev.braidmq.net.http.HttpService;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** What both of NSQ's HTTP APIs share: a table of paths, the check of who is asking, and the form of answers. */
final class NsqHttp implements HttpService {
    /** Without this header some clients expect an older envelope, and silently find nothing in the answer. */
    private static final String VERSION_HEADER = "x-nsq-content-type";

    private static final String VERSION = "nsq; version=1.0";

    /** Ends a request with one of nsqd's codes. */
    static final class Failure extends RuntimeException {
        private final int status;

        Failure(int status, String code) {
            super(code, null, false, false);
            this.status = status;
        }
    }

    private record Route(String method, Function<Query, CompletableFuture<HttpAnswer>> handler) {}

    private final NsqProtocol protocol;
    private final Map<String, Route> routes = new HashMap<>();

    NsqHttp(NsqProtocol protocol) {
        this.protocol = protocol;
        open("/ping", query -> ping());
    }

    static HttpAnswer json(JsonNode body) {
        return json(body.toString());
    }

    static HttpAnswer json(String body) {
        return answer(200, "application/json; charset=utf-8", body);
    }

    static HttpAnswer text(String body) {
        return answer(200, "text/plain; charset=utf-8", body);
    }

    /** Adds a path that anyone may read. */
    void open(String path, Function<Query, HttpAnswer> handler) {
        routes.put(path, new Route("GET", query -> completedFuture(handler.apply(query))));
    }

    /** Adds a path that needs a session. */
    void add(String method, String path, BiFunction<Query, Session, HttpAnswer> handler) {
        routes.put(
                path,
                new Route(
                        method,
                        query -> logIn(query.call()).thenCompose(principal -> {
                            CompletableFuture<HttpAnswer> answer = new CompletableFuture<>();
                            Principal user = principal.orElseThrow(() -> new Failure(401, "UNAUTHORIZED"));
                            whenDiskAllows(
                                    method,
                                    answer,
                                    () -> inSession(query.call(), user, session -> handler.apply(query, session)));
                            return answer;
                        })));
    }

    /** Adds a path that reads with a session, and may take many turns for that. */
    void addListing(String path, BiFunction<Query, Session, CompletableFuture<HttpAnswer>> handler) {
        routes.put(
                path,
                new Route(
                        "GET",
                        query -> logIn(query.call()).thenCompose(principal -> {
                            Session session = openSession(
                                    query.call(), principal.orElseThrow(() -> new Failure(401, "UNAUTHORIZED")));
                            return completedFuture(session)
                                    .thenCompose(opened -> handler.apply(query, opened))
                                    .whenComplete((answer, failure) -> session.close())
                                    .exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                                            failure.getCause() instanceof CancellationException
                                                    ? new Failure(403, "FORBIDDEN")
                                                    : failure));
                        })));
    }

    @Override
    public int maxBodyBytes() {
        return protocol.options.maxBodyBytes();
    }

    @Override
    public CompletableFuture<HttpAnswer> answer(HttpCall call) {
        return completedFuture(call).thenCompose(this::route).exceptionallyCompose(failure -> {
            if (failure.getCause() instanceof Failure known) {
                return completedFuture(error(known.status, String.valueOf(known.getMessage())));
            }
            return CompletableFuture.failedFuture(failure);
        });
    }

    @Override
    public HttpAnswer refusal(int status, String reason) {
        return error(
                status,
                switch (status) {
                    case 400 -> "INVALID_REQUEST";
                    case 403 -> "TLS_REQUIRED: " + reason;
                    case 413 -> "BODY_TOO_BIG";
                    case 503 -> "OVERLOADED";
                    default -> "INTERNAL_ERROR";
                });
    }

    private CompletableFuture<HttpAnswer> route(HttpCall call) {
        String path;
        Map<String, List<String>> parameters;
        try {
            QueryStringDecoder target = new QueryStringDecoder(call.uri());
            path = target.path();
            parameters = target.parameters();
        } catch (IllegalArgumentException malformed) {
            throw new Failure(400, "INVALID_REQUEST");
        }
        Route route = routes.get(path);
        if (route == null || !route.method.equals(call.method())) {
            throw route == null ? new Failure(404, "NOT_FOUND") : new Failure(405, "METHOD_NOT_ALLOWED");
        }
        return route.handler.apply(new Query(call, parameters));
    }

    /** A browser on the broker's host would lend loopback's trust to any page, and such requests name their origin. */
    private CompletableFuture<Optional<Principal>> logIn(HttpCall call) {
        Logins logins = protocol.engine.logins();
        boolean fromLoopback = call.isFromLoopback() && !call.headers().contains("origin");
        return call.credentials()
                .map(credentials -> logins.logIn(credentials, fromLoopback, originOf(call)))
                .orElseGet(() -> completedFuture(logins.anonymous(fromLoopback)));
    }

    /** A change waits while the disk is behind. A disk that is full is for the handler to refuse. */
    private void whenDiskAllows(String method, CompletableFuture<HttpAnswer> answer, Supplier<HttpAnswer> work) {
        if (method.equals("POST")
                && protocol.engine.admit(Admission.Work.PUBLISH).waits()) {
            protocol.gate.onProgress(() -> whenDiskAllows(method, answer, work));
            return;
        }
        try {
            if (method.equals("POST") && protocol.engine.admit(Admission.Work.OTHER) == Admission.WAIT_FOR_SPACE) {
                throw new Failure(503, "DISK_FULL");
            }
            answer.complete(work.get());
        } catch (Later later) {
            protocol.gate.onProgress(() -> whenDiskAllows(method, answer, work));
        } catch (RuntimeException e) {
            answer.completeExceptionally(e);
        }
    }

    private HttpAnswer inSession(HttpCall call, Principal user, Function<Session, HttpAnswer> work) {
        Session session = openSession(call, user);
        try {
            return work.apply(session);
        } catch (Refusal refusal) {
            throw switch (refusal.kind()) {
                case PRECONDITION_FAILED -> new Failure(413, "BODY_TOO_BIG");
                case NO_SPACE -> new Failure(503, "DISK_FULL: " + refusal.text());
                case LIMIT_REACHED -> new Failure(403, "LIMIT_REACHED: " + refusal.text());
                case NO_MEMORY -> new Failure(507, "OUT_OF_MEMORY: " + refusal.text());
                default -> new Failure(403, "FORBIDDEN");
            };
        } finally {
            session.close();
        }
    }

    private static Origin originOf(HttpCall call) {
        return new Origin("nsq", Network.show(call.remote()));
    }

    private Session openSession(HttpCall call, Principal user) {
        try {
            Session session = protocol.engine.openUncountedSession(user, reason -> {});
            session.cameFrom(originOf(call));
            return session;
        } catch (Refusal refusal) {
            throw new Failure(403, "FORBIDDEN");
        }
    }

    private HttpAnswer ping() {
        List<String> problems = protocol.engine.problems();
        String body = health(problems);
        Map<String, String> headers = Map.of("content-type", "text/plain; charset=utf-8");
        return new HttpAnswer(problems.isEmpty() ? 200 : 500, headers, body.getBytes(UTF_8)).atOnce();
    }

    static String health(List<String> problems) {
        return problems.isEmpty() ? "OK" : "NOK - " + String.join("; ", problems);
    }

    private static HttpAnswer error(int status, String code) {
        String body = Json.object().put("message", code).toString();
        return answer(status, "application/json; charset=utf-8", body).atOnce();
    }

    private static HttpAnswer answer(int status, String type, String body) {
        return new HttpAnswer(status, Map.of("content-type", type, VERSION_HEADER, VERSION), body.getBytes(UTF_8));
    }

    /** A handler has done nothing, and is to be run again shortly. */
    static final class Later extends RuntimeException {
        Later() {
            super(null, null, false, false);
        }
    }
}
