package dev.braidmq.rocketmq.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.group.GroupMember;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.rocketmq.connection.Caller;
import dev.braidmq.rocketmq.connection.Json;
import dev.braidmq.rocketmq.connection.Member;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.connection.Subscription;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.Rejection;
import java.util.List;

/** How clients join and leave groups, and divide the queues. */
public final class MemberRequests {
    private MemberRequests() {}

    public static void addTo(Requests table) {
        table.add(34, MemberRequests::heartbeat);
        table.add(35, MemberRequests::unregister);
        table.add(38, MemberRequests::listMembers);
        table.add(41, MemberRequests::lock);
        table.add(42, MemberRequests::unlock);
        table.add(46, MemberRequests::checkFilter);
    }

    /** One heartbeat speaks for all of a client's groups. A group that is refused does not hold up the others. */
    private static void heartbeat(Request request) {
        Caller caller = request.caller();
        JsonNode body = Json.bodyOf(request.frame());
        caller.identify(Json.text(body, "clientID"), request.frame());
        RuntimeException refused = null;
        for (JsonNode consumer : body.path("consumerDataSet")) {
            try {
                join(caller, consumer);
            } catch (Refusal | Rejection e) {
                refused = e;
            }
        }
        for (JsonNode producer : body.path("producerDataSet")) {
            caller.produceFor(Json.text(producer, "groupName"));
        }
        if (refused != null) {
            throw refused;
        }
        // A client that shortens its heartbeats is told to send them whole, so that each can rebuild its memberships.
        request.answer(Frame.ok().with("IS_SUPPORT_HEART_BEAT_V2", true).with("IS_SUB_CHANGE", true));
    }

    private static void join(Caller caller, JsonNode data) {
        String group = Json.text(data, "groupName");
        Member member = caller.memberships.get(group);
        if (member == null || !member.clientId().equals(caller.clientId)) {
            caller.leave(group);
            member = new Member(caller, group, caller.clientId);
            caller.memberships.put(group, member);
        }
        try {
            member.update(data);
            caller.session.groups().join(group, member);
        } catch (Refusal | Rejection e) {
            caller.leave(group);
            throw e;
        }
    }

    private static void unregister(Request request) {
        request.caller().leave(request.frame().text("consumerGroup", ""));
        request.caller().stopProducingFor(request.frame().text("producerGroup", ""));
        request.answerOk();
    }

    /** After a restart nobody is a member yet. Given an empty list a client would drop its queues; an error keeps them. */
    private static void listMembers(Request request) {
        String group = request.frame().text("consumerGroup");
        List<GroupMember> members = request.session().groups().members(group);
        if (members.isEmpty()) {
            throw Rejection.error("the group '" + group + "' has no members");
        }
        request.answerWith(
                Json.object("consumerIdList", Json.texts(members.stream().map(GroupMember::clientId))));
    }

    private static void lock(Request request) {
        JsonNode body = Json.bodyOf(request.frame());
        String group = Json.text(body, "consumerGroup");
        String clientId = clientIdOf(body);
        ObjectNode answer = Json.object();
        ArrayNode locked = answer.putArray("lockOKMQSet");
        for (JsonNode queue : body.path("mqSet")) {
            String topic = Json.text(queue, "topic");
            int number = queue.path("queueId").asInt();
            if (request.session().groups().lock(group, clientId, topic, number)) {
                locked.add(Json.queue(topic, number));
            }
        }
        request.answerWith(answer);
    }

    private static void unlock(Request request) {
        JsonNode body = Json.bodyOf(request.frame());
        String group = Json.text(body, "consumerGroup");
        String clientId = clientIdOf(body);
        for (JsonNode queue : body.path("mqSet")) {
            int number = queue.path("queueId").asInt();
            request.session().groups().unlock(group, clientId, Json.text(queue, "topic"), number);
        }
        request.answerOk();
    }

    private static String clientIdOf(JsonNode body) {
        return Caller.requireId(Json.text(body, "clientId"));
    }

    private static void checkFilter(Request request) {
        Subscription.of(Json.bodyOf(request.frame()).path("subscriptionData"), null);
        request.answerOk();
    }
}
