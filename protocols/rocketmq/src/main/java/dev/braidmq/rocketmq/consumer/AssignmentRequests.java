package dev.braidmq.rocketmq.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.engine.group.ConsumeMode;
import dev.braidmq.engine.group.GroupMember;
import dev.braidmq.rocketmq.connection.Json;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.message.OwnTopics;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.util.List;
import java.util.stream.IntStream;

/** Tells a consumer that leaves it to the broker which queues it is to read, and whether to pull or to pop them. */
public final class AssignmentRequests {
    private AssignmentRequests() {}

    public static void addTo(Requests table) {
        table.add(400, AssignmentRequests::assign);
        table.add(401, AssignmentRequests::setMode);
    }

    private static void assign(Request request) {
        JsonNode body = Json.bodyOf(request.frame());
        String group = Json.text(body, "consumerGroup");
        String topic = Json.text(body, "topic");
        if (OwnTopics.isForPopRetries(group, topic)) {
            answer(request, topic, ConsumeMode.Kind.PULL, IntStream.empty());
            return;
        }
        int queues = queuesOf(request, topic);
        if (body.path("messageModel").asText().equals("BROADCASTING")) {
            answer(request, topic, ConsumeMode.Kind.PULL, IntStream.range(0, queues));
            return;
        }
        Allocation allocation = Allocation.named(Json.text(body, "strategyName"));
        List<String> members = request.session().groups().members(group).stream()
                .map(GroupMember::clientId)
                .distinct()
                .sorted()
                .toList();
        int member = members.indexOf(Json.text(body, "clientId"));
        if (member < 0) {
            // Its heartbeat is still to come. Given no list at all, it keeps its queues and asks again.
            request.answerWith(Json.object());
            return;
        }
        ConsumeMode mode = isRetryTopic(topic)
                ? ConsumeMode.DEFAULT
                : request.session().groups().mode(group, topic);
        answer(request, topic, mode.kind(), allocation.queuesOf(mode, member, members.size(), queues));
    }

    private static int queuesOf(Request request, String topic) {
        if (isRetryTopic(topic)) {
            return 1;
        }
        return request.session()
                .partitions()
                .shape(topic)
                .orElseThrow(() ->
                        new Rejection(Result.NO_TOPIC, "there is no topic '" + topic + "' that this user may read"))
                .partitions();
    }

    private static void answer(Request request, String topic, ConsumeMode.Kind kind, IntStream queues) {
        request.answerWith(Json.object(
                "messageQueueAssignments",
                Json.array(queues.mapToObj(queue ->
                        Json.object("messageQueue", Json.queue(topic, queue)).put("mode", kind.name())))));
    }

    private static void setMode(Request request) {
        JsonNode body = Json.bodyOf(request.frame());
        String topic = Json.text(body, "topic");
        if (isRetryTopic(topic)) {
            throw new Rejection(Result.FORBIDDEN, "a retry topic is always pulled; set the mode of the group's topic");
        }
        ConsumeMode.Kind kind = switch (Json.text(body, "mode")) {
            case "PULL" -> ConsumeMode.Kind.PULL;
            case "POP" -> ConsumeMode.Kind.POP;
            default -> throw Rejection.error("a group's mode is PULL or POP");
        };
        ConsumeMode mode = new ConsumeMode(kind, body.path("popShareQueueNum").asInt());
        request.session().groups().setMode(Json.text(body, "consumerGroup"), topic, mode);
        request.answerOk();
    }

    private static boolean isRetryTopic(String topic) {
        return topic.startsWith(OwnTopics.NAMES.retryPrefix());
    }
}
