package dev.braidmq.rocketmq.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.rocketmq.connection.Json;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.connection.RocketMqOptions;
import dev.braidmq.rocketmq.connection.RocketMqServer;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.Rejection;

/** What operators ask about the broker. They are told what has a meaning here, and nothing is made up. */
public final class BrokerRequests {
    private BrokerRequests() {}

    public static void addTo(Requests table) {
        table.add(26, BrokerRequests::settings);
        table.add(28, BrokerRequests::status);
        table.add(315, request -> {
            throw Rejection.error("Braid keeps no such statistics here; see its HTTP API");
        });
    }

    private static void settings(Request request) {
        String lines = String.join(
                "\n",
                "brokerClusterName=" + RocketMqOptions.CLUSTER,
                "brokerName=" + RocketMqOptions.BROKER,
                "brokerId=0",
                "autoCreateTopicEnable=true",
                "autoCreateSubscriptionGroup=true",
                "enablePropertyFilter=true",
                "useServerSideResetOffset=true",
                "maxMessageSize=" + request.server().options.maxBodyBytes());
        request.answer(Frame.ok().with("version", Json.dataVersion()).body(lines));
    }

    private static void status(Request request) {
        RocketMqServer server = request.server();
        long uptimeMillis = server.engine.uptimeMillis();
        ObjectNode table = Json.object()
                .put("brokerActive", "true")
                .put("brokerVersion", Integer.toString(Frame.VERSION))
                .put("brokerVersionDesc", "V5_5_0")
                .put("putTps", Double.toString(server.sent.perSecond(uptimeMillis)))
                .put("getTransferredTps", Double.toString(server.pulled.perSecond(uptimeMillis)));
        request.answerWith(Json.object("table", table));
    }
}
