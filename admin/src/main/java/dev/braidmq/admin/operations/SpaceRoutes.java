package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.admin.routing.SpaceSurvey;
import dev.braidmq.engine.catalog.DiskView;
import dev.braidmq.engine.catalog.SpaceHolder;
import dev.braidmq.engine.value.Address;
import java.util.concurrent.CompletableFuture;

/**
 * What holds the disk space, and the purges of what no consumer can take. Looking does not wait for the log, so that it
 * answers when the disk is the trouble.
 */
final class SpaceRoutes {
    private final AdminContext context;

    SpaceRoutes(AdminContext context) {
        this.context = context;
    }

    void addTo(Routes routes) {
        routes.addSlow(route("GET /space"), MANAGEMENT, this::space);
        routes.addSlow(route("GET /space/{vhost}"), MANAGEMENT, this::space);
        routes.add(
                route("POST /delayed/{vhost}/purge"),
                MANAGEMENT,
                request -> request.inSession(
                        session -> Rows.count("purged", session.backlogs().purgeDelayed(addressIn(request)))));
        routes.add(
                route("POST /dead-letters/{vhost}/purge"),
                MANAGEMENT,
                request -> request.inSession(
                        session -> Rows.count("purged", session.backlogs().purgeDeadLetters(addressIn(request)))));
    }

    private static Address addressIn(Request request) {
        return Address.parse(request.body().text("address"));
    }

    private CompletableFuture<Response> space(Request request) {
        return context.catalog()
                .disk()
                .thenCombine(SpaceSurvey.of(context, request.vhosts()), this::describe)
                .thenApply(space -> Response.ok(space).atOnce());
    }

    private ObjectNode describe(DiskView disk, SpaceSurvey survey) {
        ObjectNode space = Json.object()
                .put("used_bytes", disk.usedBytes())
                .put("free_bytes", disk.freeBytes())
                .put("needed_bytes", disk.neededBytes())
                .put("reserve_bytes", disk.reserveBytes())
                .put("in_reserve", disk.inReserve())
                .put("held_by_backup", disk.heldByBackup())
                .put("staged_bytes", context.catalog().stagedBytes());
        ObjectNode files = space.putObject("files");
        disk.parts().forEach(files::put);
        ObjectNode kinds = space.putObject("kinds");
        for (SpaceHolder.Kind kind : SpaceHolder.Kind.values()) {
            kinds.put(kind.label(), survey.bytesOf(kind));
        }
        ArrayNode largest = space.putArray("largest");
        survey.largest()
                .forEach(holder -> largest.add(Rows.named(holder.vhost(), holder.name())
                        .put("kind", holder.kind().label())
                        .put("count", holder.count())
                        .put("bytes", holder.sizeBytes())));
        return space;
    }
}
