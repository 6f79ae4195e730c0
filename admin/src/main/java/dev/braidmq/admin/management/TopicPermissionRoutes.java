package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.ADMINISTRATOR;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.access.TopicGrant;
import dev.braidmq.engine.access.TopicPermission;
import dev.braidmq.engine.access.Users;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.value.Refusal;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Topic permissions. */
final class TopicPermissionRoutes {
    private static final String OF_USER = " /api/topic-permissions/{vhost}/{name}";

    private final Lists lists;
    private final Users users;
    private final Catalog catalog;

    TopicPermissionRoutes(AdminContext context, Lists lists) {
        this.lists = lists;
        this.users = context.engine().users();
        this.catalog = context.catalog();
    }

    void addTo(Routes routes) {
        routes.addSlow("GET /api/topic-permissions", ADMINISTRATOR, this::list);
        routes.addSlow("GET /api/vhosts/{vhost}/topic-permissions", ADMINISTRATOR, this::list);
        routes.addSlow("GET /api/users/{name}/topic-permissions", ADMINISTRATOR, this::list);
        routes.add("PUT" + OF_USER, ADMINISTRATOR, this::put);
        for (String path : List.of(OF_USER, OF_USER + "/{exchange}")) {
            routes.add(
                    "GET" + path,
                    ADMINISTRATOR,
                    request -> Response.ok(named(request, request.names("exchange")).stream()
                            .map(TenantJson::of)
                            .toList()));
            routes.add("DELETE" + path, ADMINISTRATOR, request -> {
                named(request, false);
                users.revokeTopics(
                        request.vhost(),
                        request.name(),
                        request.names("exchange") ? request.name("exchange") : null,
                        request.actor());
                return Response.done();
            });
        }
    }

    private CompletableFuture<Response> list(Request request) {
        String only = request.names("name") ? users.get(request.name()).name() : null;
        List<ObjectNode> rows = request.vhosts().stream()
                .flatMap(vhost -> (only == null ? users.topicGrants(vhost) : users.topicGrants(vhost, only)).stream())
                .map(TenantJson::of)
                .toList();
        return lists.answer(request, rows, "user");
    }

    /** Returns the user's in the vhost, or the one for the path's exchange, and refuses if there is none. */
    private List<TopicGrant> named(Request request, boolean one) {
        List<TopicGrant> found = users.topicGrants(request.vhost(), request.name()).stream()
                .filter(grant -> !one || grant.exchange().equals(request.name("exchange")))
                .toList();
        if (found.isEmpty()) {
            throw Refusal.notFound("user '" + request.name() + "' has no topic permission"
                    + (one ? " for exchange '" + request.name("exchange") + "'" : "") + " in vhost '" + request.vhost()
                    + "'");
        }
        return found;
    }

    private Response put(Request request) {
        Form form = request.body();
        // RabbitMQ answers 400, not 404, where the vhost or the user is missing.
        Refusal.naming("the topic permission", () -> users.topicGrants(request.vhost(), request.name()));
        TopicGrant grant = new TopicGrant(
                request.vhost(),
                request.name(),
                form.text("exchange"),
                TopicPermission.of(form.text("write"), form.text("read")));
        // The path names all of the user's topic permissions in the vhost, so only the first makes it new.
        boolean isFirst = users.topicGrants(grant.vhost(), request.name()).isEmpty();
        users.grantTopic(grant, request.actor());
        return Response.stored(isFirst)
                .ignoring(
                        catalog.isTopicExchange(grant.vhost(), grant.exchange())
                                ? List.of()
                                : List.of("write", "read"));
    }
}
