package dev.braidmq.nsq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.topic.TopicStatus;
import dev.braidmq.net.Network;
import dev.braidmq.net.http.HttpAnswer;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** nsqlookupd's HTTP API. This broker is the only producer, and it has every topic. */
final class LookupRoutes {
    private final NsqOptions options;
    private final int tcpPort;
    private final int httpPort;

    LookupRoutes(NsqOptions options, int tcpPort, int httpPort) {
        this.options = options;
        this.tcpPort = tcpPort;
        this.httpPort = httpPort;
    }

    void addTo(NsqHttp http) {
        http.open("/info", query -> NsqHttp.json(Json.object().put("version", NsqOptions.VERSION)));
        http.add("GET", "/lookup", this::lookup);
        http.addListing("/topics", (query, session) -> {
            JsonItems names = new JsonItems();
            return session.topics()
                    .forEach(topic -> names.add(TextNode.valueOf(topic.name())))
                    .thenApply(done -> one("topics", names.toNode()));
        });
        http.add("GET", "/channels", (query, session) -> {
            return one("channels", channels(session.topics().status(query.require("topic")).stream()));
        });
        http.addListing("/nodes", this::nodes);
        TopicRoutes.addCreate(http);
        TopicRoutes.addDeleteIfEmpty(http);
    }

    private HttpAnswer lookup(Query query, Session session) {
        ObjectNode answer = Json.object();
        answer.set("channels", channels(Stream.of(query.topic(session))));
        answer.set("producers", Json.array(producers(query)));
        return NsqHttp.json(answer);
    }

    private CompletableFuture<HttpAnswer> nodes(Query query, Session session) {
        JsonItems names = new JsonItems();
        JsonItems tombstones = new JsonItems();
        CompletableFuture<?> listed = session.topics().forEach(topic -> {
            names.add(TextNode.valueOf(topic.name()));
            tombstones.add(BooleanNode.FALSE);
        });
        return listed.thenApply(done ->
                one("producers", Json.array(producers(query).map(node -> {
                    node.set("tombstones", tombstones.toNode());
                    node.set("topics", names.toNode());
                    return node;
                }))));
    }

    /** With the TCP port off, there is nothing for a consumer to dial. */
    private Stream<ObjectNode> producers(Query query) {
        String host = query.reachableHost(options);
        ObjectNode self = Json.object()
                .put("remote_address", Network.show(query.call().local()))
                .put("hostname", host)
                .put("broadcast_address", host)
                .put("tcp_port", tcpPort)
                .put("http_port", httpPort)
                .put("version", NsqOptions.VERSION);
        return tcpPort == 0 ? Stream.empty() : Stream.of(self);
    }

    private static ArrayNode channels(Stream<TopicStatus> topics) {
        return Json.texts(topics.flatMap(topic -> topic.channels().stream()).map(TopicStatus.ChannelStatus::name));
    }

    private static HttpAnswer one(String field, JsonNode items) {
        return NsqHttp.json(Json.object().set(field, items));
    }
}
