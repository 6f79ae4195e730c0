package dev.braidmq.admin;

import dev.braidmq.engine.Engine;
import dev.braidmq.net.http.HttpAnswer;
import dev.braidmq.net.http.HttpCall;
import dev.braidmq.net.http.HttpService;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** What the HTTP port serves. */
public final class AdminService implements HttpService {
    private static final int MAX_BODY_BYTES = 64 << 10;

    private final Routes routes;

    /** Makes the service. The supplier says whether every listener serves. */
    public AdminService(Engine engine, BooleanSupplier isReady) {
        this.routes = new Routes(engine.logins());
        new HealthRoutes(engine, isReady).addTo(routes);
        new AccessRoutes(engine).addTo(routes);
        new PolicyRoutes(engine.administration()).addTo(routes);
    }

    @Override
    public int maxBodyBytes() {
        return MAX_BODY_BYTES;
    }

    @Override
    public CompletableFuture<HttpAnswer> answer(HttpCall call) {
        return routes.answer(call).thenApply(AdminService::encode);
    }

    @Override
    public HttpAnswer refusal(int status, String reason) {
        return encode(Response.error(status, reason));
    }

    private static HttpAnswer encode(Response response) {
        byte[] body = response.body() == null ? new byte[0] : Json.write(response.body());
        return new HttpAnswer(
                response.status(), Map.of("content-type", "application/json"), body, response.revealsState());
    }
}
