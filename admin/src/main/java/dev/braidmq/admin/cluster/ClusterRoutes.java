package dev.braidmq.admin.cluster;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AccessLevel;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.AuditEvent;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The cluster's routes, as its leader serves them. */
public final class ClusterRoutes {
    static final String PATH = Routes.OWN + "/cluster";

    /** The view of whichever node is asked, which is never forwarded. */
    public static final String LOCAL = PATH + "/local";

    private final AdminContext context;
    private final @Nullable ClusterControl cluster;

    /** Makes them, for a single node if there is no cluster. */
    public ClusterRoutes(AdminContext context, @Nullable ClusterControl cluster) {
        this.context = context;
        this.cluster = cluster;
    }

    public void addTo(Routes routes) {
        routes.add("GET " + PATH, AccessLevel.MANAGEMENT, request -> status(cluster()));
        routes.add("GET " + LOCAL, AccessLevel.MANAGEMENT, request -> status(cluster()));
        routes.add("POST " + PATH + "/leader", AccessLevel.ADMINISTRATOR, this::transfer);
        routes.addSlow(
                "PUT " + PATH + "/members/{name}",
                AccessLevel.ADMINISTRATOR,
                request -> answer(
                        request,
                        cluster().add(request.name(), request.body().text("address")),
                        Action.CLUSTER_ADD
                                .named(request.name())
                                .with("at", request.body().text("address")),
                        Response.stored(true)));
        routes.addSlow(
                "DELETE " + PATH + "/members/{name}",
                AccessLevel.ADMINISTRATOR,
                request -> answer(
                        request,
                        cluster().remove(request.name()),
                        Action.CLUSTER_REMOVE.named(request.name()),
                        Response.done()));
    }

    /** It does not wait for a majority, since it is most wanted when there is none. */
    public static Response status(ClusterControl cluster) {
        ClusterControl.View view = cluster.view();
        ObjectNode json = Json.object()
                .put("node", view.node())
                .put("cluster_id", view.clusterId() == 0 ? null : HexFormat.of().toHexDigits(view.clusterId()))
                .put("leader", view.leader())
                .put("term", view.term())
                .put("format_level", view.formatLevel() == 0 ? null : view.formatLevel());
        ArrayNode members = json.putArray("members");
        for (ClusterControl.Member member : view.members()) {
            ClusterControl.Release release = member.release();
            members.addObject()
                    .put("name", member.name())
                    .put("address", member.address())
                    .put("state", member.state())
                    .put("voting", member.voting())
                    .put("log_address", member.logAddress())
                    .put("log_checksum", HexFormat.of().toHexDigits(member.logChecksum()))
                    .put("lag_bytes", member.lagBytes())
                    .put("version", release == null ? null : release.version())
                    .put("oldest_format", release == null ? null : release.oldestFormat())
                    .put("newest_format", release == null ? null : release.newestFormat());
        }
        return Response.ok(json).atOnce();
    }

    /** The answer leaves first, since handing over closes every connection. */
    private Response transfer(Request request) {
        String leader = cluster().transferLeader(request.body().optionalText("name"));
        request.actor().did(Action.CLUSTER_TRANSFER.named(leader));
        return Response.json(202, Map.of("name", leader)).atOnce();
    }

    private CompletableFuture<Response> answer(
            Request request, CompletableFuture<Void> change, AuditEvent event, Response response) {
        return change.whenCompleteAsync((done, failure) -> {}, context.loop()).thenApply(done -> {
            request.actor().did(event);
            return response.atOnce();
        });
    }

    private ClusterControl cluster() {
        if (cluster == null) {
            throw new Failure(404, "this broker is a single node; see docs/cluster.md for how to grow it");
        }
        return cluster;
    }
}
