package dev.braidmq.rocketmq.admin;

import dev.braidmq.rocketmq.connection.Caller;
import dev.braidmq.rocketmq.connection.Json;
import dev.braidmq.rocketmq.connection.Member;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.connection.RocketMqOptions;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.HostAddress;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.util.List;

/** What operators ask about connected clients, and of them. */
public final class ClientRequests {
    private static final int RUNNING_INFO = 307;
    private static final int CONSUME_DIRECTLY = 309;

    private ClientRequests() {}

    public static void addTo(Requests table) {
        table.add(203, ClientRequests::consumers);
        table.add(204, ClientRequests::producers);
        table.add(RUNNING_INFO, ClientRequests::runningInfo);
        table.addByLocator(CONSUME_DIRECTLY, ClientRequests::consumeDirectly);
    }

    private static void consumers(Request request) {
        List<Member> members = membersOf(request);
        if (members.isEmpty()) {
            throw new Rejection(
                    Result.CONSUMER_OFFLINE, "the group '" + request.frame().text("consumerGroup") + "' is not online");
        }
        request.answerWith(members.get(0)
                .describeGroup()
                .set("connectionSet", Json.array(members.stream().map(member -> member.caller.describe()))));
    }

    private static void producers(Request request) {
        String group = request.frame().text("producerGroup");
        List<Caller> producers = request.server().callers.producers(request.session(), group);
        if (producers.isEmpty()) {
            throw Rejection.error("the producer group '" + group + "' is not online");
        }
        request.answerWith(
                Json.object("connectionSet", Json.array(producers.stream().map(Caller::describe))));
    }

    private static void runningInfo(Request request) {
        Caller client = clientOf(request);
        Frame question = questionFor(client, request)
                .with("jstackEnable", request.frame().flag("jstackEnable", false));
        client.connection.output.relay(question, List.of(), request);
    }

    private static void consumeDirectly(Request request) {
        String offsetId = request.frame().text("msgId");
        request.when(request.session().partitions().find(HostAddress.locatorOf(offsetId)), message -> {
            Caller client = clientOf(request);
            Frame question = questionFor(client, request)
                    .with("msgId", offsetId)
                    .with("topic", message.topic())
                    .with("brokerName", RocketMqOptions.BROKER);
            client.connection.output.relay(question, List.of(client.recordOf(message)), request);
        });
    }

    private static Frame questionFor(Caller client, Request request) {
        return client.connection
                .output
                .question(request.frame().code())
                .with("consumerGroup", request.frame().text("consumerGroup"))
                .with("clientId", client.clientId);
    }

    private static Caller clientOf(Request request) {
        String clientId = request.frame().text("clientId");
        return membersOf(request).stream()
                .filter(member -> member.clientId().equals(clientId))
                .findAny()
                .orElseThrow(() -> Rejection.error("the client '" + clientId + "' is not online in that group"))
                .caller;
    }

    private static List<Member> membersOf(Request request) {
        return request.session().groups().members(request.frame().text("consumerGroup")).stream()
                .filter(Member.class::isInstance)
                .map(Member.class::cast)
                .toList();
    }
}
