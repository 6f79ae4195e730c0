package dev.braidmq.rocketmq.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.rocketmq.connection.Json;
import dev.braidmq.rocketmq.connection.Rate;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.connection.RocketMqOptions;
import dev.braidmq.rocketmq.connection.RocketMqServer;
import dev.braidmq.rocketmq.wire.Frame;
import java.time.Duration;
import java.util.List;

/** What operators ask about the broker. They are told what has a meaning here, and nothing is made up. */
public final class BrokerRequests {
    private BrokerRequests() {}

    public static void addTo(Requests table) {
        table.add(26, BrokerRequests::settings);
        table.add(28, BrokerRequests::status);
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
        Duration uptime = Duration.ofMillis(uptimeMillis);
        String pulled = Double.toString(server.pulled.perSecond(uptimeMillis));
        ObjectNode table = Json.object()
                .put("brokerActive", "true")
                .put("brokerVersion", Integer.toString(Frame.VERSION))
                .put("brokerVersionDesc", "V5_5_0")
                .put("bootTimestamp", Long.toString(server.engine.nowMillis() - uptimeMillis))
                .put(
                        "runtime",
                        "[ " + uptime.toDays() + " days, " + uptime.toHoursPart() + " hours, " + uptime.toMinutesPart()
                                + " minutes, " + uptime.toSecondsPart() + " seconds ]")
                .put("putTps", Double.toString(server.sent.perSecond(uptimeMillis)))
                .put("getTransferredTps", pulled)
                .put("getTotalTps", pulled);
        addTotals(table, "msgPutTotal", server.sent.totals());
        addTotals(table, "msgGetTotal", server.pulled.totals());
        // No request waits for a thread or a lock. Where these are missing, mqadmin prints "null".
        table.put("pageCacheLockTimeMills", "0");
        for (String pool : List.of("send", "pull", "ack")) {
            table.put(pool + "ThreadPoolQueueSize", "0").put(pool + "ThreadPoolQueueHeadWaitTimeMills", "0");
        }
        request.answerWith(Json.object("table", table));
    }

    private static void addTotals(ObjectNode table, String prefix, Rate.Totals totals) {
        table.put(prefix + "YesterdayMorning", Long.toString(totals.beforeYesterday()))
                .put(prefix + "TodayMorning", Long.toString(totals.beforeToday()))
                .put(prefix + "TodayNow", Long.toString(totals.now()));
    }
}
