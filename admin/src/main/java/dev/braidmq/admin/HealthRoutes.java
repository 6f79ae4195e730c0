package dev.braidmq.admin;

import static dev.braidmq.admin.routing.AccessLevel.ANYONE;

import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.Engine;
import dev.braidmq.net.http.HttpCall;
import java.util.List;
import java.util.Map;

/**
 * Health checks. All list what is wrong, but a broker that is low on disk stays ready: taking it out of a load
 * balancer would cut off the consumers that can free the space.
 */
final class HealthRoutes {
    static final String CAUGHT_UP = "/health/caught-up";

    private final AdminContext context;

    HealthRoutes(AdminContext context) {
        this.context = context;
    }

    void addTo(Routes routes) {
        routes.add("GET /health/ready", ANYONE, request -> report(request.call(), false));
        // Only a single node or a leader answers here, and it lacks nothing.
        routes.add("GET " + CAUGHT_UP, ANYONE, request -> report(request.call(), false));
        routes.add("GET /health", ANYONE, request -> report(request.call(), true));
    }

    private Response report(HttpCall call, boolean problemsFail) {
        return report(context.isReady().getAsBoolean(), problemsOf(context.engine(), call), problemsFail);
    }

    /** Anyone may ask, so only those who could read the metrics without credentials learn the names of things. */
    static List<String> problemsOf(Engine engine, HttpCall call) {
        boolean isLocal = call.isFromLoopback() && !call.headers().contains("origin");
        boolean mayKnowNames = engine.logins().anonymous(isLocal).isPresent();
        return engine.problems(vhost -> mayKnowNames);
    }

    static Response report(boolean ready, List<String> problems, boolean problemsFail) {
        String status = !ready ? "unavailable" : problems.isEmpty() ? "ok" : "unhealthy";
        boolean passes = ready && (problems.isEmpty() || !problemsFail);
        return Response.json(passes ? 200 : 503, Map.of("status", status, "problems", problems))
                .atOnce();
    }
}
