package dev.braidmq.admin;

import dev.braidmq.engine.Engine;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Health checks. Both list what is wrong, but a broker that is low on disk stays ready: taking it out of a load
 * balancer would cut off the consumers that can free the space.
 */
final class HealthRoutes {
    private final Engine engine;
    private final BooleanSupplier isReady;

    HealthRoutes(Engine engine, BooleanSupplier isReady) {
        this.engine = engine;
        this.isReady = isReady;
    }

    void addTo(Routes routes) {
        routes.open("/health/ready", request -> report(false));
        routes.open("/health", request -> report(true));
    }

    private Response report(boolean problemsFail) {
        List<String> problems = engine.problems();
        boolean ready = isReady.getAsBoolean();
        String status = !ready ? "unavailable" : problems.isEmpty() ? "ok" : "unhealthy";
        boolean passes = ready && (problems.isEmpty() || !problemsFail);
        return new Response(passes ? 200 : 503, Map.of("status", status, "problems", problems), false);
    }
}
