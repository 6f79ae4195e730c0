package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.node.LocalNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.ConcurrencyLimit;
import dev.braidmq.admin.routing.Document;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.RosterScan;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.catalog.Backlog;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.catalog.QueueView;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Roster;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Queues, among which AMQP counts topics as streams. */
public final class QueueRoutes {
    private static final String DETAILED = "detailed";

    /** The nodes that hold a queue, which are the same for all. */
    private record Placement(String leader, List<String> members, List<String> online) {
        static Placement of(LocalNode node) {
            ClusterControl cluster = node.cluster();
            String self = node.name();
            if (cluster == null) {
                return new Placement(self, List.of(self), List.of(self));
            }
            List<ClusterControl.Member> all = cluster.view().members();
            return new Placement(
                    self, names(all.stream()), names(all.stream().filter(ClusterControl.Member::replicates)));
        }

        private static List<String> names(Stream<ClusterControl.Member> members) {
            return members.map(member -> LocalNode.nameOf(member.name())).toList();
        }
    }

    private final AdminContext context;
    private final LocalNode node;
    private final Lists lists;
    private final ConcurrencyLimit readings;

    QueueRoutes(AdminContext context, LocalNode node, Lists lists, ConcurrencyLimit readings) {
        this.context = context;
        this.node = node;
        this.lists = lists;
        this.readings = readings;
    }

    void addTo(Routes routes) {
        routes.addSlow("GET /api/queues", MANAGEMENT, this::list);
        routes.addSlow("GET /api/queues/{vhost}", MANAGEMENT, this::list);
        routes.addSlow("GET /api/queues/{vhost}/{name}", MANAGEMENT, this::one);
        routes.add("PUT /api/queues/{vhost}/{name}", MANAGEMENT, this::declare);
        routes.add("DELETE /api/queues/{vhost}/{name}", MANAGEMENT, QueueRoutes::delete);
        routes.addSlow(
                "DELETE /api/queues/{vhost}/{name}/contents",
                MANAGEMENT,
                request -> request.inSlowSession(session -> purge(session, request.name()))
                        .thenApply(count -> Response.done()));
        routes.addSlow(
                "POST /api/queues/{vhost}/{name}/get",
                MANAGEMENT,
                request -> readings.answer(() -> new GetMessages(context, request).run()));
    }

    /** Gives how many messages it dropped. */
    public static CompletableFuture<Long> purge(Session session, String name) {
        return session.queues()
                .prepareToPurge(name)
                .thenApply(prepared ->
                        Refusal.calling("queue.purge", () -> session.queues().purge(name)));
    }

    /** Deletes the path's queue, under the conditions in the query. */
    public static Response delete(Request request) {
        Form query = request.query();
        return request.change(session -> {
            session.queues().requireDeclared(request.name());
            session.queues().delete(request.name(), query.flag("if-unused", false), query.flag("if-empty", false));
        });
    }

    private CompletableFuture<Response> list(Request request) {
        Catalog catalog = context.catalog();
        // Every row is as detailed as Braid has it.
        boolean asksForDetails =
                request.names("vhost") && request.name("vhost").equals(DETAILED) && !catalog.hasVhost(DETAILED);
        List<String> vhosts = asksForDetails ? request.visibleVhosts() : request.vhosts();
        Placement placement = Placement.of(node);
        return lists.answer(
                request,
                catalog.queues(vhosts).followedBy(catalog.streams(vhosts)).map(queue -> describe(queue, placement)));
    }

    private CompletableFuture<Response> one(Request request) {
        return RosterScan.one(context, () -> context.catalog().queue(request.vhost(), request.name()))
                .thenApply(queue -> {
                    Placement placement = Placement.of(node);
                    Roster<ObjectNode> consumers = context.engine()
                            .connections()
                            .consumersOf(
                                    queue.vhost(),
                                    Address.of(
                                            queue.type().equals("stream") ? Address.Kind.TOPIC : Address.Kind.QUEUE,
                                            queue.name()))
                            .map(consumer -> ConnectionRoutes.describe(consumer, placement.leader()));
                    return new Document(context)
                            .objectWith(describe(queue, placement), "consumer_details", consumers)
                            .asJson();
                });
    }

    private Response declare(Request request) {
        String name = Form.name(request.name());
        QueueSpec spec = DefinitionJson.queue(request.body());
        if (request.body().flag("exclusive", false)) {
            throw Refusal.precondition("an exclusive queue belongs to a connection; declare it over AMQP");
        }
        List<String> ignored = new ArrayList<>(spec.ignoredArguments());
        if (!request.body().text("node", "").isEmpty()
                && !request.body().text("node").equals(node.name())) {
            ignored.add("node");
        }
        return request.inSession(session -> {
            long before = context.catalog().madeCount();
            session.queues().declare(name, spec);
            return Response.stored(context.catalog().madeCount() > before).ignoring(ignored);
        });
    }

    private static ObjectNode describe(QueueView queue, Placement placement) {
        Backlog backlog = queue.backlog();
        boolean persists = queue.spec().durable() && !queue.spec().exclusive();
        ObjectNode row = Stats.putMessages(
                        DefinitionJson.of(queue.vhost(), queue.name(), queue.spec()),
                        backlog.ready(),
                        backlog.unacknowledged(),
                        backlog.deferred())
                .put("exclusive", queue.spec().exclusive())
                .put("node", placement.leader())
                .put("state", queue.paused() ? "paused" : "running")
                .put("consumers", backlog.consumers())
                .put("message_bytes", queue.bodyBytes())
                .put("message_bytes_ready", queue.readyBytes())
                .put("message_bytes_unacknowledged", queue.heldBytes())
                .put("messages_delayed", backlog.deferred())
                .put("messages_persistent", persists ? backlog.unfinished() : 0)
                .put("message_bytes_persistent", persists ? queue.bodyBytes() : 0)
                .put("oldest_age_ms", backlog.oldestAgeMillis());
        if (queue.deliveryLimit() != QueueSettings.NONE) {
            row.put("delivery_limit", queue.deliveryLimit());
        } else if (queue.type().equals("quorum")) {
            row.put("delivery_limit", "unlimited");
        }
        if (!queue.type().equals("classic")) {
            placement.members().forEach(row.put("leader", placement.leader()).putArray("members")::add);
            placement.online().forEach(row.putArray("online")::add);
        }
        queue.spec().ignoredArguments(queue.rules()).forEach(row.putArray("ignored_arguments")::add);
        Stats.putPolicy(row, queue.policy(), queue.operatorPolicy());
        return row.set("message_stats", Stats.of(queue.flow()));
    }
}
