package dev.braidmq.admin;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.cluster.ClusterRoutes;
import dev.braidmq.admin.node.HealthChecks;
import dev.braidmq.admin.routing.AccessLevel;
import dev.braidmq.admin.routing.Authentication;
import dev.braidmq.admin.routing.Errors;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.AnonymousAccess;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.Tls;
import dev.braidmq.net.http.HttpAnswer;
import dev.braidmq.net.http.HttpCall;
import dev.braidmq.net.http.HttpService;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a node that does not lead answers itself: its health, its metrics and its view of the cluster. Any other request
 * comes here only when there is no leader to forward it to.
 */
public final class FollowerService implements HttpService {
    private static final Set<String> OWN =
            Set.of("/health", "/health/ready", HealthRoutes.CAUGHT_UP, ClusterRoutes.LOCAL);

    /** An engine that is being rebuilt may never finish checking a password. */
    private static final int LOGIN_TIMEOUT_SECONDS = 10;

    private static final String NO_DATA =
            "this node has no data open, as it is starting or needs a copy of another's; see its log";

    private static final String BEHIND =
            "this node knows of no leader, is behind, does not vote, or is not reached by the others; see braid cluster status";

    private final ClusterControl cluster;
    private final HealthChecks checks;
    private final Supplier<Optional<Engine>> engine;
    private final Supplier<AnonymousAccess> withoutUsers;

    private final Executor loop;
    private final FollowerMetrics metrics;

    /** Makes it. The engine is absent while the node has no data, and so no users. */
    public FollowerService(
            ClusterControl cluster,
            HealthChecks checks,
            Supplier<Optional<Engine>> engine,
            Supplier<AnonymousAccess> withoutUsers,
            @Nullable Tls tls,
            Executor loop,
            Executor worker) {
        this.cluster = cluster;
        this.checks = checks;
        this.engine = engine;
        this.withoutUsers = withoutUsers;
        this.loop = loop;
        this.metrics = new FollowerMetrics(cluster, tls, loop, worker);
    }

    public static boolean isOwn(String uri) {
        return OWN.contains(pathOf(uri)) || Metrics.PATHS.contains(pathOf(uri)) || HealthChecks.has(uri);
    }

    @Override
    public int maxBodyBytes() {
        return Routes.MAX_BODY_BYTES;
    }

    @Override
    public CompletableFuture<HttpAnswer> answer(HttpCall call) {
        return route(call).thenApply(response -> response.atOnce().toAnswer());
    }

    @Override
    public HttpAnswer refusal(int status, String reason) {
        return Response.error(status, reason).toAnswer();
    }

    private CompletableFuture<Response> route(HttpCall call) {
        if (!isOwn(call.uri())) {
            return completedFuture(unavailable("the cluster has no leader; try again, or see braid cluster status"));
        } else if (!call.method().equals("GET")) {
            return completedFuture(
                    Response.error(405, "this path takes only GET").with("allow", "GET"));
        } else if (HealthChecks.has(call.uri())) {
            return admit(call, AccessLevel.MANAGEMENT, () -> completedFuture(checks.answer(call.uri())));
        }
        return switch (pathOf(call.uri())) {
            case "/health" -> completedFuture(health(call, true));
            case "/health/ready" -> completedFuture(health(call, false));
            case HealthRoutes.CAUGHT_UP -> completedFuture(caughtUp(call));
            case Metrics.PATH, Metrics.PER_OBJECT, Metrics.DETAILED ->
                admit(call, AccessLevel.SCRAPER, () -> metrics.scrape(pathOf(call.uri()), engine.get()));
            default -> admit(call, AccessLevel.MANAGEMENT, () -> completedFuture(ClusterRoutes.status(cluster)));
        };
    }

    private Response caughtUp(HttpCall call) {
        return cluster.isCaughtUp() ? health(call, false) : HealthRoutes.report(false, List.of(BEHIND), false);
    }

    private Response health(HttpCall call, boolean problemsFail) {
        List<String> problems = new ArrayList<>(
                engine.get().map(open -> HealthRoutes.problemsOf(open, call)).orElse(List.of(NO_DATA)));
        boolean ready = cluster.canServe();
        if (!ready) {
            problems.add("this node knows of no leader, or is stopping; see braid cluster status");
        }
        return HealthRoutes.report(ready, problems, problemsFail);
    }

    /** It goes by the users that this node has heard of. They may be a moment out of date. */
    private CompletableFuture<Response> admit(
            HttpCall call, AccessLevel accessLevel, Supplier<CompletableFuture<Response>> answer) {
        Optional<Engine> open = engine.get();
        if (open.isEmpty()) {
            boolean isLocal = call.isFromLoopback() && !call.headers().contains("origin");
            return withoutUsers.get().alwaysServes(isLocal) ? answer.get() : completedFuture(unavailable(NO_DATA));
        }
        return completedFuture(call)
                .thenCompose(same -> new Authentication(open.get().logins(), any -> null).admit(call, accessLevel))
                .orTimeout(LOGIN_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .handle((principal, failure) -> Optional.ofNullable(failure).map(Failure::causeOf))
                .thenComposeAsync(
                        failure -> failure.isEmpty() ? answer.get() : completedFuture(refusal(call, failure.get())),
                        loop);
    }

    private static Response refusal(HttpCall call, Throwable cause) {
        if (cause instanceof Refusal refused) {
            return Errors.accessRefused(call, refused.text());
        }
        return cause instanceof TimeoutException
                ? unavailable("this node is busy; try again")
                : Errors.of(call, 401, "Login failed");
    }

    private static Response unavailable(String reason) {
        return Response.error(503, reason).with("retry-after", "1");
    }

    private static String pathOf(String uri) {
        return uri.split("\\?", 2)[0].replaceFirst("/+$", "");
    }
}
