package dev.braidmq.nsq;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.topic.TopicStatus;
import dev.braidmq.net.Network;
import dev.braidmq.net.http.HttpAnswer;
import java.util.List;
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
        http.add(
                "GET",
                "/topics",
                (query, session) -> one("topics", names(session.topics().list())));
        http.add("GET", "/channels", (query, session) -> {
            return one("channels", channels(session.topics().status(query.require("topic")).stream()));
        });
        http.add("GET", "/nodes", this::nodes);
        TopicRoutes.addCreate(http);
        TopicRoutes.addDeleteIfEmpty(http);
    }

    private HttpAnswer lookup(Query query, Session session) {
        ObjectNode answer = Json.object();
        answer.set("channels", channels(Stream.of(query.topic(session))));
        answer.set("producers", Json.array(producers(query)));
        return NsqHttp.json(answer);
    }

    private HttpAnswer nodes(Query query, Session session) {
        List<TopicStatus> topics = session.topics().list();
        return one("producers", Json.array(producers(query).map(node -> {
            node.set("tombstones", Json.array(topics.stream().map(topic -> BooleanNode.FALSE)));
            node.set("topics", names(topics));
            return node;
        })));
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

    private static ArrayNode names(List<TopicStatus> topics) {
        return Json.texts(topics.stream().map(TopicStatus::name));
    }

    private static ArrayNode channels(Stream<TopicStatus> topics) {
        return Json.texts(topics.flatMap(topic -> topic.channels().stream()).map(TopicStatus.ChannelStatus::name));
    }

    private static HttpAnswer one(String field, ArrayNode items) {
        return NsqHttp.json(Json.object().set(field, items));
    }
}
