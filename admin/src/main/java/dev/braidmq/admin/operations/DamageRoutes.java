package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.ADMINISTRATOR;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.damage.DamageView;
import dev.braidmq.engine.value.Roster;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** What is set aside as damaged. Only an administrator gives it up, since one page can hold the messages of any vhost. */
final class DamageRoutes {
    private final AdminContext context;
    private final Lists lists;

    DamageRoutes(AdminContext context, Lists lists) {
        this.context = context;
        this.lists = lists;
    }

    void addTo(Routes routes) {
        routes.addSlow(route("GET /damage"), MANAGEMENT, this::list);
        routes.addSlow(route("GET /damage/{vhost}"), MANAGEMENT, this::list);
        routes.addSlow(route("POST /damage/{id}/give-up"), ADMINISTRATOR, this::giveUp);
    }

    /** Returns what is of some vhosts, or of none in particular. */
    static List<DamageView> in(AdminContext context, List<String> vhosts) {
        return context.engine().damage().all().stream()
                .filter(one -> one.vhost() == null || vhosts.contains(one.vhost()))
                .toList();
    }

    /** Of what a page holds, it names only what is of some vhosts, or of none. */
    static ObjectNode describe(DamageView damage, List<String> vhosts) {
        ObjectNode row = Json.object()
                .put("id", damage.id())
                .put("kind", damage.kind().label())
                .put("vhost", damage.vhost())
                .put("name", damage.owner())
                .put("other_owners", damage.otherOwners())
                .put("messages", damage.messageCount())
                .put("cause", damage.cause())
                .put("problem", damage.problem(true));
        ArrayNode losses = row.putArray("losses");
        for (DamageView.Loss loss : damage.losses()) {
            if (loss.vhost() == null || vhosts.contains(loss.vhost())) {
                ObjectNode one = losses.addObject()
                        .put("vhost", loss.vhost())
                        .put("what", loss.what())
                        .put("count", loss.count());
                loss.names().forEach(one.putArray("names")::add);
            }
        }
        return row;
    }

    private CompletableFuture<Response> list(Request request) {
        List<String> vhosts = request.vhosts();
        return lists.answer(
                request,
                Roster.of(
                        in(context, vhosts),
                        one -> Objects.requireNonNullElse(one.vhost(), ""),
                        DamageView::owner,
                        one -> describe(one, vhosts)));
    }

    private CompletableFuture<Response> giveUp(Request request) {
        return context.engine()
                .damage()
                .giveUp(request.name("id"), request.actor())
                .whenCompleteAsync((count, failure) -> {}, context.loop())
                .thenApply(count -> Rows.count("dropped", count));
    }
}
