package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.ADMINISTRATOR;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;
import static dev.braidmq.admin.routing.AccessLevel.POLICYMAKER;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AccessLevel;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.value.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The policies of one kind. A policymaker changes the regular ones of the vhosts in which they have permissions, and only an
 * administrator the operator's.
 */
final class PolicyRoutes {
    private final AdminContext context;
    private final Lists lists;
    private final Engine engine;
    private final Policy.Kind kind;

    PolicyRoutes(AdminContext context, Lists lists, Policy.Kind kind) {
        this.kind = kind;
        this.context = context;
        this.lists = lists;
        this.engine = context.engine();
    }

    void addTo(Routes routes) {
        String path = kind == Policy.Kind.OPERATOR ? " /api/operator-policies" : " /api/policies";
        AccessLevel toChange = kind == Policy.Kind.OPERATOR ? ADMINISTRATOR : POLICYMAKER;
        routes.addSlow("GET" + path, MANAGEMENT, this::list);
        routes.addSlow("GET" + path + "/{vhost}", MANAGEMENT, this::list);
        routes.add(
                "GET" + path + "/{vhost}/{name}",
                MANAGEMENT,
                request -> Response.ok(
                        describe(request.vhost(), engine.policies().get(request.vhost(), kind, request.name()))));
        routes.addSlow("PUT" + path + "/{vhost}/{name}", toChange, request -> {
            String vhost = ruledVhost(request);
            Policy policy = DefinitionJson.policy(kind, request.name(), request.body());
            return engine.policies()
                    .set(vhost, policy, request.actor())
                    .thenApply(isNew -> Response.stored(isNew).ignoring(policy.ignoredKeys()));
        });
        routes.addSlow(
                "DELETE" + path + "/{vhost}/{name}",
                toChange,
                request -> engine.policies()
                        .delete(ruledVhost(request), kind, request.name(), request.actor())
                        .thenApply(done -> Response.done()));
    }

    private CompletableFuture<Response> list(Request request) {
        List<ObjectNode> rows = new ArrayList<>();
        for (String vhost : request.vhosts()) {
            engine.policies().in(vhost, kind).forEach(policy -> rows.add(describe(vhost, policy)));
        }
        return lists.answer(request, rows, "name");
    }

    private static ObjectNode describe(String vhost, Policy policy) {
        ObjectNode row = DefinitionJson.of(vhost, policy);
        policy.ignoredKeys().forEach(row.putArray("ignored_keys")::add);
        return row;
    }

    /** Seeing a vhost, as whoever monitors does, is not enough. */
    private String ruledVhost(Request request) {
        String vhost = request.vhost();
        if (!request.has(ADMINISTRATOR)
                && !context.engine().users().vhostsOf(request.principal()).contains(vhost)) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED,
                    "user '" + request.user() + "' has no permissions in vhost '" + vhost + "'");
        }
        return vhost;
    }
}
