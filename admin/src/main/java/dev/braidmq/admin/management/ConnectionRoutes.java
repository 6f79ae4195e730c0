package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.ADMINISTRATOR;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.node.LocalNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Document;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.broker.protocol.ProtocolDescriptor;
import dev.braidmq.broker.protocol.Protocols;
import dev.braidmq.engine.delivery.ChannelMode;
import dev.braidmq.engine.session.ChannelView;
import dev.braidmq.engine.session.ConnectionView;
import dev.braidmq.engine.session.Connections;
import dev.braidmq.engine.session.ConsumerView;
import dev.braidmq.engine.session.Peer;
import dev.braidmq.engine.session.SocketStatus;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.engine.value.Value;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;

/** The connections of every protocol, with their channels and consumers. Users see and close their own. */
final class ConnectionRoutes {
    private final AdminContext context;
    private final LocalNode node;
    private final Lists lists;
    private final Protocols protocols;
    private final Connections connections;

    ConnectionRoutes(AdminContext context, LocalNode node, Lists lists) {
        this.context = context;
        this.node = node;
        this.lists = lists;
        this.protocols = context.protocols();
        this.connections = context.engine().connections();
    }

    void addTo(Routes routes) {
        for (String route : List.of("connections", "vhosts/{vhost}/connections", "connections/username/{user}")) {
            routes.addSlow(
                    "GET /api/" + route,
                    MANAGEMENT,
                    request -> lists.answer(
                            request, connections.list(chosen(request)).map(onThisNode(this::describe))));
        }
        routes.add(
                "GET /api/connections/{connection}",
                MANAGEMENT,
                request -> Response.ok(describe(connection(request), node.name())));
        routes.add(
                "DELETE /api/connections/{connection}",
                MANAGEMENT,
                request -> close(request, connection(request).user()));
        routes.add(
                "DELETE /api/connections/username/{user}", MANAGEMENT, request -> close(request, request.name("user")));

        for (String route : List.of("channels", "vhosts/{vhost}/channels", "connections/{connection}/channels")) {
            routes.addSlow(
                    "GET /api/" + route,
                    MANAGEMENT,
                    request -> lists.answer(
                            request,
                            connections.channels(chosen(request)).map(onThisNode(ConnectionRoutes::describe))));
        }
        routes.add("GET /api/channels/{name}", MANAGEMENT, this::channel);

        for (String route : List.of("consumers", "consumers/{vhost}")) {
            routes.addSlow("GET /api/" + route, MANAGEMENT, request -> {
                Set<String> vhosts = Set.copyOf(request.vhosts());
                return lists.answer(
                        request,
                        connections
                                .consumers((vhost, user, peer) -> vhosts.contains(vhost))
                                .map(onThisNode(ConnectionRoutes::describe)));
            });
        }
    }

    /** The node that leads serves every connection, whichever node the client reached. */
    private <T> Roster.Viewer<T, ObjectNode> onThisNode(BiFunction<T, String, ObjectNode> describe) {
        String name = node.name();
        return view -> describe.apply(view, name);
    }

    private static Connections.Filter chosen(Request request) {
        Connections.Filter visible = request.visibleConnections();
        return (vhost, user, peer) -> visible.accepts(vhost, user, peer)
                && (!request.names("user") || user.name().equals(request.name("user")))
                && (!request.names("connection") || peer.name().equals(request.name("connection")));
    }

    private ConnectionView connection(Request request) {
        Roster<ConnectionView> named = connections.list(chosen(request));
        ConnectionView found = named.size() == 0 ? null : named.view(0);
        if (found == null) {
            throw new Failure(404, "no connection '" + request.name("connection") + "'");
        }
        return found;
    }

    private Response close(Request request, String owner) {
        if (!owner.equals(request.user()) && !request.has(ADMINISTRATOR)) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED, "only an administrator may close another user's connections");
        }
        Connections.Filter chosen = chosen(request);
        boolean closesAll = request.has(ADMINISTRATOR);
        connections.close(
                (vhost, user, peer) ->
                        chosen.accepts(vhost, user, peer) && (closesAll || user.isSameUserAs(request.principal())),
                request.call().headers().get("x-reason", "Closed via management plugin"),
                request.actor());
        return Response.done();
    }

    private Response channel(Request request) {
        Connections.Filter visible = request.visibleConnections();
        Connections.Filter owner = (vhost, user, peer) ->
                visible.accepts(vhost, user, peer) && request.name().startsWith(peer.name() + " (");
        Roster<ChannelView> channels = connections.channels(owner);
        for (int index = 0; index < channels.size(); index++) {
            ChannelView channel = channels.name(index).equals(request.name()) ? channels.view(index) : null;
            if (channel != null) {
                Roster<ObjectNode> consumers = connections
                        .consumers(owner)
                        .filter(consumer -> consumer.channel().number() == channel.number())
                        .map(onThisNode(ConnectionRoutes::describe));
                return new Document(context)
                        .objectWith(describe(channel, node.name()), "consumer_details", consumers)
                        .asJson();
            }
        }
        throw new Failure(404, "no channel '" + request.name() + "'");
    }

    static ObjectNode describe(ConsumerView consumer, String node) {
        ChannelView channel = consumer.channel();
        ObjectNode row = Json.object()
                .put("consumer_tag", consumer.tag())
                .put("protocol", channel.peer().protocol())
                .put("group", Objects.requireNonNullElse(consumer.group(), ""))
                .put("ack_required", !consumer.options().autoAck())
                .put("exclusive", consumer.options().exclusive())
                .put("prefetch_count", consumer.prefetch())
                .put("messages_unacknowledged", consumer.unacknowledged())
                .put("active", consumer.active())
                .put("consumer_timeout", consumer.timeoutMillis())
                .put("activity_status", !consumer.active() ? "waiting" : consumer.single() ? "single_active" : "up");
        row.putObject("queue").put("vhost", channel.vhost()).put("name", consumer.queue());
        putAddress(row.putObject("channel_details"), "peer_", channel.peer().remote())
                .put("name", ChannelView.name(channel.peer(), channel.number()))
                .put("number", channel.number())
                .put("connection_name", channel.peer().name())
                .put("node", node)
                .put("user", channel.user());
        return row.set("arguments", Json.fromTable(consumer.options().arguments()));
    }

    private static ObjectNode describe(ChannelView channel, String node) {
        ChannelMode mode = channel.mode();
        ObjectNode row = running(
                        ChannelView.name(channel.peer(), channel.number()), channel.vhost(), channel.user(), node)
                .put("number", channel.number())
                .put("consumer_count", channel.consumers())
                .put("messages_unacknowledged", channel.unacknowledged())
                .put("global_prefetch_count", channel.sharedPrefetch())
                .put("prefetch_count", mode.prefetch())
                .put("confirm", mode.confirming())
                .put("messages_unconfirmed", mode.unconfirmed())
                .put("transactional", mode.transactional())
                .put("messages_uncommitted", mode.uncommittedMessages())
                .put("acks_uncommitted", mode.uncommittedAcks());
        putAddress(row.putObject("connection_details"), "peer_", channel.peer().remote())
                .put("name", channel.peer().name());
        return row;
    }

    private ObjectNode describe(ConnectionView connection, String nodeName) {
        Peer peer = connection.peer();
        ObjectNode row = running(peer.name(), connection.vhost(), connection.user(), nodeName)
                .put("type", "network")
                .put(
                        "protocol",
                        protocols
                                .named(peer.protocol())
                                .map(ProtocolDescriptor::connectionLabel)
                                .orElse(peer.protocol()))
                .put("ssl", peer.tls())
                .put("connected_at", connection.sinceMillis())
                .put("channels", connection.channels())
                .put("consumers", connection.consumers())
                .put("messages_unacknowledged", connection.unacknowledged());
        putAddress(putAddress(row, "", peer.local()), "peer_", peer.remote());
        putSocket(row, peer.socket().get());
        Value name = peer.properties().get("connection_name");
        if (name instanceof Value.Chars chars) {
            row.put("user_provided_name", chars.value());
        }
        row.set("client_properties", Json.fromTable(peer.properties()));
        return row.set("message_stats", Stats.of(connection.flow()));
    }

    private static void putSocket(ObjectNode row, SocketStatus socket) {
        Stats.put(row, "recv_oct", socket.receivedBytes());
        Stats.put(row, "send_oct", socket.sentBytes());
        if (socket.blocked()) {
            row.put("state", "blocked");
        }
        SocketStatus.Negotiated negotiated = socket.negotiated();
        if (negotiated != null) {
            row.put("auth_mechanism", negotiated.mechanism())
                    .put("channel_max", negotiated.maxChannels())
                    .put("frame_max", negotiated.maxFrameBytes())
                    .put("timeout", negotiated.heartbeatSeconds());
        }
    }

    private static ObjectNode running(String name, String vhost, String user, String node) {
        return Json.object()
                .put("name", name)
                .put("vhost", vhost)
                .put("user", user)
                .put("node", node)
                .put("state", "running");
    }

    private static ObjectNode putAddress(ObjectNode row, String prefix, String address) {
        int colon = address.lastIndexOf(':');
        return row.put(
                        prefix + "host",
                        address.substring(0, colon).replace("[", "").replace("]", ""))
                .put(prefix + "port", Integer.parseInt(address.substring(colon + 1)));
    }
}
