package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.ADMINISTRATOR;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;
import static dev.braidmq.admin.routing.AccessLevel.MONITORING;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.value.Limit;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.VhostSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** The limits of vhosts and of users. */
final class LimitRoutes {
    private final Lists lists;
    private final Engine engine;

    LimitRoutes(AdminContext context, Lists lists) {
        this.lists = lists;
        this.engine = context.engine();
    }

    void addTo(Routes routes) {
        routes.addSlow("GET /api/vhost-limits", MANAGEMENT, this::ofVhosts);
        routes.addSlow("GET /api/vhost-limits/{vhost}", MANAGEMENT, this::ofVhosts);
        routes.add(
                "PUT /api/vhost-limits/{vhost}/{limit}",
                ADMINISTRATOR,
                request -> changeVhost(request, limits -> limits.with(given(request, Limit.OF_VHOST))));
        routes.add(
                "DELETE /api/vhost-limits/{vhost}/{limit}",
                ADMINISTRATOR,
                request -> changeVhost(request, limits -> without(limits, request)));
        routes.addSlow(
                "GET /api/user-limits",
                ADMINISTRATOR,
                request -> ofUsers(request, engine.users().allLimits()));
        routes.addSlow("GET /api/user-limits/{name}", MANAGEMENT, this::ofUser);
        routes.add("PUT /api/user-limits/{name}/{limit}", ADMINISTRATOR, request -> {
            // RabbitMQ answers 400, not 404, where the user is missing.
            Refusal.naming("the limit", () -> engine.users().get(request.name()));
            return changeUser(request, limits -> limits.with(given(request, Limit.OF_USER)));
        });
        routes.add(
                "DELETE /api/user-limits/{name}/{limit}",
                ADMINISTRATOR,
                request -> changeUser(
                        request,
                        limits -> request.name("limit").equals("all") ? Limits.NONE : without(limits, request)));
    }

    private CompletableFuture<Response> ofVhosts(Request request) {
        List<ObjectNode> rows = new ArrayList<>();
        for (String vhost : request.vhosts()) {
            Limits limits = engine.vhosts().settings(vhost).limits();
            if (!limits.isEmpty()) {
                rows.add(Json.object().put("vhost", vhost).set("value", TenantJson.of(limits)));
            }
        }
        return lists.answer(request, rows, "vhost");
    }

    /** Anyone may see their own, and whoever monitors may see anyone's. */
    private CompletableFuture<Response> ofUser(Request request) {
        if (!request.name().equals(request.user())) {
            MONITORING.require(engine.logins(), request.principal());
        }
        String user = engine.users().get(request.name()).name();
        Limits limits = engine.users().limits(user);
        return ofUsers(request, limits.isEmpty() ? Map.of() : Map.of(user, limits));
    }

    private CompletableFuture<Response> ofUsers(Request request, Map<String, Limits> byUser) {
        List<ObjectNode> rows = new ArrayList<>();
        byUser.forEach(
                (user, limits) -> rows.add(Json.object().put("user", user).set("value", TenantJson.of(limits))));
        return lists.answer(request, rows, "user");
    }

    private Response changeVhost(Request request, UnaryOperator<Limits> change) {
        String vhost = request.vhost();
        engine.vhosts()
                .set(
                        vhost,
                        VhostSettings.Update.ofLimits(
                                change.apply(engine.vhosts().settings(vhost).limits())),
                        request.actor());
        return Response.done();
    }

    private Response changeUser(Request request, UnaryOperator<Limits> change) {
        engine.users().setLimits(request.name(), change.apply(engine.users().limits(request.name())), request.actor());
        return Response.done();
    }

    /** A limit that does not exist is as absent as one that is not set, so deleting it succeeds, as in RabbitMQ. */
    private static Limits without(Limits limits, Request request) {
        return Arrays.stream(Limit.values())
                .filter(limit -> limit.label().equals(request.name("limit")))
                .findAny()
                .map(limits::without)
                .orElse(limits);
    }

    private static Limits given(Request request, List<Limit> among) {
        Limit limit = Limit.labelled(request.name("limit"), among);
        return new Limits(Map.of(limit, request.body().whole("value", Long.MIN_VALUE, Long.MAX_VALUE)));
    }
}
