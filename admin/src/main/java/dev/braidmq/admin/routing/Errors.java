package dev.braidmq.admin.routing;

import dev.braidmq.net.http.HttpCall;
import java.util.Map;
import java.util.Set;

/** Words a refusal for the API that was asked. Some of RabbitMQ's tools compare the words, and not the status. */
public final class Errors {
    private static final Set<String> LOOKUPS = Set.of("GET", "DELETE");

    private Errors() {}

    /** Where RabbitMQ's reason says nothing, Braid's own is in the field {@code detail}. */
    public static Response of(HttpCall call, int status, String reason) {
        if (isRabbitMqs(call) && status == 404 && LOOKUPS.contains(call.method())) {
            return worded(404, Map.of("error", "Object Not Found", "reason", "Not Found", "detail", reason));
        } else if (isRabbitMqs(call) && status == 401) {
            return worded(401, Map.of("error", "not_authorized", "reason", reason));
        }
        return Response.error(status, reason);
    }

    /** Answers someone who has logged in and lacks a right. RabbitMQ spells this one differently, and gives it 401. */
    public static Response accessRefused(HttpCall call, String reason) {
        return isRabbitMqs(call)
                ? worded(401, Map.of("error", "not_authorised", "reason", reason))
                : Response.error(call.uri().startsWith(Routes.OWN) ? 403 : 401, reason);
    }

    private static boolean isRabbitMqs(HttpCall call) {
        return call.uri().startsWith("/api/") && !call.uri().startsWith(Routes.OWN);
    }

    private static Response worded(int status, Map<String, String> body) {
        return Response.json(status, body).atOnce();
    }
}
