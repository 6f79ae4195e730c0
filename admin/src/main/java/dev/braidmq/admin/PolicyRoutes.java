package dev.braidmq.admin;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.engine.Administration;
import dev.braidmq.engine.Policy;
import dev.braidmq.engine.Refusal;
import dev.braidmq.engine.access.NamePattern;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Policies, at the paths and in the shapes of RabbitMQ's management API. */
final class PolicyRoutes {
    private final Administration administration;

    PolicyRoutes(Administration administration) {
        this.administration = administration;
    }

    void addTo(Routes routes) {
        routes.add("GET", "/api/policies", request -> list(administration.vhosts()));
        routes.add("GET", "/api/policies/{}", request -> list(request.names()));
        routes.add(
                "GET",
                "/api/policies/{}/{}",
                request -> Response.ok(
                        describe(request.name(0), administration.policy(request.name(0), request.name(1)))));
        routes.add("PUT", "/api/policies/{}/{}", this::put);
        routes.add("DELETE", "/api/policies/{}/{}", request -> {
            administration.deletePolicy(request.name(0), request.name(1));
            return Response.deleted();
        });
    }

    private Response list(List<String> vhosts) {
        return Response.ok(vhosts.stream()
                .flatMap(vhost -> administration.policies(vhost).stream().map(policy -> describe(vhost, policy)))
                .toList());
    }

    private static Object describe(String vhost, Policy policy) {
        return Map.of(
                "vhost", vhost,
                "name", policy.name(),
                "pattern", policy.pattern().source(),
                "apply-to", policy.scope().label(),
                "priority", policy.priority(),
                "definition", Json.fromTable(policy.definition()));
    }

    private Response put(Request request) {
        JsonNode definition = request.body().path("definition");
        JsonNode priority = request.body().path("priority");
        if (!definition.isObject()) {
            throw Refusal.precondition("'definition' must be an object");
        }
        if (!priority.isMissingNode() && !(priority.isIntegralNumber() && priority.canConvertToLong())) {
            throw Refusal.precondition("'priority' must be a whole number");
        }
        Policy policy = new Policy(
                request.name(1),
                NamePattern.of(request.text("pattern")),
                Policy.Scope.labelled(Objects.requireNonNullElse(request.optionalText("apply-to"), "all")),
                priority.longValue(),
                Json.toTable(definition));
        return Response.stored(administration.setPolicy(request.name(0), policy));
    }
}
