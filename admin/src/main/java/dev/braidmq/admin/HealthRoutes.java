package dev.braidmq.admin;

import static dev.braidmq.admin.routing.AccessLevel.ANYONE;

import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import java.util.List;
import java.util.Map;

/**
 * Health checks. Both list what is wrong, but a broker that is low on disk stays ready: taking it out of a load
 * balancer would cut off the consumers that can free the space.
 */
final class HealthRoutes {
    private final AdminContext context;

    HealthRoutes(AdminContext context) {
        this.context = context;
    }

    void addTo(Routes routes) {
        routes.add("GET /health/ready", ANYONE, request -> report(false));
        routes.add("GET /health", ANYONE, request -> report(true));
    }

    private Response report(boolean problemsFail) {
        return report(context.isReady().getAsBoolean(), context.engine().problems(), problemsFail);
    }

    static Response report(boolean ready, List<String> problems, boolean problemsFail) {
        String status = !ready ? "unavailable" : problems.isEmpty() ? "ok" : "unhealthy";
        boolean passes = ready && (problems.isEmpty() || !problemsFail);
        return Response.json(passes ? 200 : 503, Map.of("status", status, "problems", problems))
                .atOnce();
    }
}
