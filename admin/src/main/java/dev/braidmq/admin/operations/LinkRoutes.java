package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;
import static dev.braidmq.admin.routing.AccessLevel.POLICYMAKER;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.management.DefinitionJson;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.RosterScan;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.link.LinkStatus;
import dev.braidmq.engine.value.Roster;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Links. One goes on working in the broker's name, so making it takes a policymaker. */
final class LinkRoutes {
    private final AdminContext context;
    private final Lists lists;

    LinkRoutes(AdminContext context, Lists lists) {
        this.context = context;
        this.lists = lists;
    }

    void addTo(Routes routes) {
        routes.addSlow(route("GET /links"), MANAGEMENT, this::list);
        routes.addSlow(route("GET /links/{vhost}"), MANAGEMENT, this::list);
        routes.addSlow(route("GET /links/{vhost}/{id}"), MANAGEMENT, this::one);
        routes.add(
                route("POST /links/{vhost}"),
                POLICYMAKER,
                request -> request.inSession(
                        session -> Response.ok(describe(session.links().add(DefinitionJson.link(request.body()))))));
        routes.add(route("DELETE /links/{vhost}/{id}"), POLICYMAKER, request -> {
            if (!request.name("id").matches("\\d{1,18}")) {
                throw new Failure(404, "no link '" + request.name("id") + "'; a link is named by its number");
            }
            return request.inSession(
                    session -> Rows.count("dropped", session.links().remove(Long.parseLong(request.name("id")))));
        });
    }

    private CompletableFuture<Response> list(Request request) {
        return lists.answer(request, context.catalog().links(request.vhosts()).map(LinkRoutes::describe));
    }

    private CompletableFuture<Response> one(Request request) {
        List<LinkStatus> found = new ArrayList<>();
        Roster<LinkStatus> named = context.catalog()
                .links(request.vhosts())
                .filter(link -> String.valueOf(link.id()).equals(request.name("id")));
        return RosterScan.each(context, named, (index, link) -> found.add(link))
                .thenApply(scanned -> Response.ok(describe(found.stream()
                        .findFirst()
                        .orElseThrow(() -> new Failure(404, "no link '" + request.name("id") + "'")))));
    }

    private static ObjectNode describe(LinkStatus link) {
        ObjectNode row = DefinitionJson.of(link.vhost(), link.spec())
                .put("id", link.id())
                .put("waiting", link.waiting())
                .put("unrouted", link.unrouted())
                .put("problem", link.problem());
        Rows.put(row, "carried", link.flow().delivered());
        return row;
    }
}
