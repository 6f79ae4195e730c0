package dev.braidmq.rocketmq.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.group.GroupMember;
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
        table.add(328, ClientRequests::allProducers);
        table.add(345, ClientRequests::subscription);
        table.add(RUNNING_INFO, ClientRequests::runningInfo);
        table.addByLocator(CONSUME_DIRECTLY, ClientRequests::consumeDirectly);
    }

    private static void consumers(Request request) {
        List<GroupMember> members =
                request.session().groups().members(request.frame().text("consumerGroup"));
        if (members.isEmpty()) {
            throw new Rejection(
                    Result.CONSUMER_OFFLINE, "the group '" + request.frame().text("consumerGroup") + "' is not online");
        }
        request.answerWith(describeGroup(members.get(0))
                .set("connectionSet", Json.array(members.stream().map(ClientRequests::describe))));
    }

    /** The answer has no subscription if no member has one to that topic. */
    private static void subscription(Request request) {
        String group = request.frame().text("group");
        String topic = request.frame().text("topic");
        ObjectNode answer = Json.object().put("group", group).put("topic", topic);
        request.session().groups().members(group).stream()
                .filter(member -> member.expressions().containsKey(topic))
                .findFirst()
                .ifPresent(member -> answer.set(
                        "subscriptionData",
                        describeGroup(member).path("subscriptionTable").path(topic)));
        request.answerWith(answer);
    }

    /** A member that is no remoting client has come over gRPC, and so reads by POP. */
    private static ObjectNode describeGroup(GroupMember member) {
        if (member instanceof Member remoting) {
            return remoting.describeGroup();
        }
        ObjectNode table = Json.object();
        member.expressions()
                .forEach((topic, expression) ->
                        table.putObject(topic).put("topic", topic).put("subString", expression));
        return Json.object("subscriptionTable", table)
                .put("consumeType", "CONSUME_POP")
                .put("messageModel", "CLUSTERING")
                .put("consumeFromWhere", "CONSUME_FROM_LAST_OFFSET");
    }

    private static ObjectNode describe(GroupMember member) {
        return member instanceof Member remoting
                ? remoting.caller.describe()
                : Json.object()
                        .put("clientId", member.clientId())
                        .put("clientAddr", member.address())
                        .put("language", "OTHER")
                        .put("version", Frame.VERSION);
    }

    private static void allProducers(Request request) {
        request.answerWith(Json.object("data", request.server().callers.describeProducers(request.caller())));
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
