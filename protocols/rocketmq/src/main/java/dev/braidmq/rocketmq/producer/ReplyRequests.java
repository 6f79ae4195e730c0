package dev.braidmq.rocketmq.producer;

import dev.braidmq.rocketmq.admin.RouteRequests;
import dev.braidmq.rocketmq.connection.Caller;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.connection.RocketMqConnection;
import dev.braidmq.rocketmq.connection.RocketMqOptions;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.Properties;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.SendHeader;
import java.util.List;

/** Request and reply. The request is an ordinary message; the reply goes straight to the client that waits for it. */
public final class ReplyRequests {
    private static final String REPLY_TO = "REPLY_TO_CLIENT";
    private static final int PUSH_REPLY = 326;

    private ReplyRequests() {}

    public static void addTo(Requests table) {
        table.add(324, ReplyRequests::reply);
        table.add(325, ReplyRequests::reply);
    }

    /** If a message wants a reply, notes where its sender is, and names the cluster that the responder must send to. */
    static Properties expectReply(Request request, Properties properties) {
        String clientId = properties.get(REPLY_TO);
        if (clientId == null) {
            return properties;
        }
        // A client that has an id already may be passing on another's request.
        if (request.caller().clientId.isEmpty() && properties.get("CLUSTER") == null) {
            request.caller().identify(clientId, request.frame());
        }
        return properties.with("CLUSTER", RocketMqOptions.CLUSTER);
    }

    private static void reply(Request request) {
        SendHeader header = SendHeader.of(request.frame());
        String clientId = header.properties().get(REPLY_TO, "");
        Caller requester = request.server().callers.find(request.session(), clientId);
        if (requester == null) {
            throw Rejection.error("the client '" + clientId + "' that asked for this reply is not connected");
        }
        if (!requester.hasRoom()) {
            throw Rejection.error("the client '" + clientId + "' is not taking its replies");
        }
        RocketMqConnection target = requester.connection;
        Frame push = target.output
                .question(PUSH_REPLY)
                .with("producerGroup", header.producerGroup())
                .with("topic", header.topic())
                .with("defaultTopic", RouteRequests.TEMPLATE_TOPIC)
                .with("defaultTopicQueueNums", header.queuesIfNew())
                .with("queueId", header.queue())
                .with("sysFlag", header.systemFlags())
                .with("bornTimestamp", header.bornMillis())
                .with("flag", header.flag())
                .with("properties", header.properties().text())
                .with("reconsumeTimes", header.retries())
                .with("unitMode", false)
                .with("bornHost", request.caller().connection.peer())
                .with("storeHost", target.addresses.broker())
                .with("storeTimestamp", request.server().engine.nowMillis())
                .body(request.frame().body());
        target.output.send(push, List.of());
        request.answer(Frame.ok()
                .with("msgId", request.caller().connection.addresses.storeHost().offsetId(0))
                .with("queueId", header.queue())
                .with("queueOffset", 0));
    }
}
