package dev.braidmq.admin;

import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.cluster.ClusterRoutes;
import dev.braidmq.admin.console.ConsoleApi;
import dev.braidmq.admin.console.Sampler;
import dev.braidmq.admin.console.SessionRoutes;
import dev.braidmq.admin.management.ManagementApi;
import dev.braidmq.admin.node.LocalNode;
import dev.braidmq.admin.operations.BraidApi;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Authentication;
import dev.braidmq.admin.routing.ConcurrencyLimit;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.net.Tls;
import dev.braidmq.net.http.HttpAnswer;
import dev.braidmq.net.http.HttpCall;
import dev.braidmq.net.http.HttpService;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What the HTTP port serves. */
public final class AdminService implements HttpService {
    /** How many answers that hold message bodies may be in memory at once. */
    private static final int READINGS_AT_ONCE = 2;

    private final AdminContext context;
    private final LocalNode node;
    private final @Nullable ClusterControl cluster;
    private final @Nullable Tls tls;
    private final Sampler sampler;
    private final SessionRoutes sessions;
    private @Nullable CompletableFuture<Routes> routes;

    public AdminService(AdminContext context, LocalNode node) {
        this.tls = node.tls();
        this.context = context;
        this.node = node;
        this.cluster = node.cluster();
        this.sessions = new SessionRoutes(context);
        this.sampler = new Sampler(context);
        sampler.start();
    }

    @Override
    public int maxBodyBytes() {
        return Routes.MAX_LARGE_BODY_BYTES;
    }

    @Override
    public int maxBodyBytes(String method, String uri) {
        return routes().isDone() ? routes().join().maxBodyBytes(method, uri) : Routes.MAX_LARGE_BODY_BYTES;
    }

    @Override
    public boolean logsIn(HttpCall call) {
        return HttpService.super.logsIn(call) || SessionRoutes.isFromConsole(call);
    }

    @Override
    public CompletableFuture<HttpAnswer> answer(HttpCall call) {
        return routes().thenCompose(table -> table.answer(call))
                .thenApply(response -> sessions.adapt(call, response).toAnswer());
    }

    @Override
    public HttpAnswer refusal(int status, String reason) {
        return Response.error(status, reason).toAnswer();
    }

    /** The table is made on the worker for the first request, so neither the start nor messages wait for its classes. */
    private CompletableFuture<Routes> routes() {
        if (routes == null) {
            routes = context.offEngine(this::makeRoutes);
        }
        return routes;
    }

    /** It must not look at the engine's state. Writing some JSON loads Jackson. */
    private Routes makeRoutes() {
        Json.write(Map.of(
                "", List.of(Json.read(new byte[] {'{', '}'}, Json.MAX_TOKENS).fields())));
        Lists lists = new Lists(context);
        ConcurrencyLimit readings = new ConcurrencyLimit(context, READINGS_AT_ONCE);
        Routes routes = new Routes(context, new Authentication(context.engine().logins(), sessions));
        new HealthRoutes(context).addTo(routes);
        ManagementApi.addTo(routes, context, node, lists, readings);
        BraidApi.addTo(routes, context, lists, readings, cluster);
        ConsoleApi.addTo(routes, context, sessions, sampler);
        new ClusterRoutes(context, cluster).addTo(routes);
        new Metrics(context, cluster, tls).addTo(routes);
        return routes;
    }
}
