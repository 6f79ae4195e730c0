package dev.braidmq.admin.console;

import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.RosterScan;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.group.GroupMember;
import dev.braidmq.engine.session.Connections;
import dev.braidmq.engine.session.ConsumerView;
import dev.braidmq.engine.session.Peer;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.engine.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** Who reads one thing, in any protocol, or what one connection reads. */
final class ConsumerRoutes {
    private static final int MAX_CONSUMERS = 1000;

    private final AdminContext context;

    ConsumerRoutes(AdminContext context) {
        this.context = context;
    }

    void addTo(Routes routes) {
        routes.addSlow("GET " + Routes.OWN + "/consumers/{vhost}", MANAGEMENT, this::list);
    }

    private CompletableFuture<Response> list(Request request) {
        String vhost = request.vhost();
        Form query = request.query();
        Connections connections = context.engine().connections();
        if (query.has("connection")) {
            Connections.Filter visible = request.visibleConnections();
            return answer(connections.consumers((in, user, peer) ->
                    visible.accepts(in, user, peer) && peer.name().equals(query.text("connection"))));
        }
        Address address = Address.parse(query.text("address"));
        return switch (address.kind()) {
            case GROUP ->
                completedFuture(Response.ok(context.catalog().members(vhost, address.reader()).stream()
                        .limit(MAX_CONSUMERS)
                        .map(member -> describe(member, address.name()))
                        .toList()));
            case QUEUE, TOPIC -> answer(connections.consumersOf(vhost, address));
            default ->
                answer(connections
                        .consumers((in, user, peer) -> in.equals(vhost))
                        .filter(consumer -> consumer.queue().equals(address.name())
                                && address.reader().equals(Objects.requireNonNullElse(consumer.group(), ""))));
        };
    }

    private CompletableFuture<Response> answer(Roster<ConsumerView> consumers) {
        List<ObjectNode> rows = new ArrayList<>();
        return RosterScan.each(context, consumers, (index, consumer) -> {
                    if (rows.size() < MAX_CONSUMERS) {
                        rows.add(describe(consumer));
                    }
                })
                .thenApply(scanned -> Response.ok(rows));
    }

    private static ObjectNode describe(ConsumerView consumer) {
        Peer peer = consumer.channel().peer();
        Value name = peer.properties().get("connection_name");
        return Json.object()
                .put("client", name instanceof Value.Chars chars ? chars.value() : peer.remote())
                .put("address", peer.remote())
                .put("protocol", peer.protocol())
                .put("active", consumer.active())
                .put("connection", peer.name())
                .put("queue", consumer.queue())
                .put("group", consumer.group())
                .put("prefetch", consumer.prefetch())
                .put("unacknowledged", consumer.unacknowledged());
    }

    private static ObjectNode describe(GroupMember member, String topic) {
        return Json.object()
                .put("client", member.clientId())
                .put("address", member.address())
                .put("protocol", "rocketmq")
                .put("active", true)
                .put("queue", topic)
                .put("filter", member.expressions().get(topic));
    }
}
