package dev.braidmq.rocketmq.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.engine.stats.RecentCounts.Window;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import dev.braidmq.rocketmq.connection.Json;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.Rejection;
import java.util.LinkedHashMap;
import java.util.Map;

/** What operators do with topics. */
public final class TopicRequests {
    private TopicRequests() {}

    public static void addTo(Requests table) {
        table.add(17, TopicRequests::declare);
        table.add(21, TopicRequests::allSettings);
        table.add(202, TopicRequests::status);
        table.add(215, TopicRequests::delete);
        table.add(
                351,
                request ->
                        request.answerWith(settingsOf(request, request.frame().text("topic"))));
    }

    private static void declare(Request request) {
        Frame frame = request.frame();
        String topic = frame.text("topic");
        int count = frame.integer("readQueueNums");
        if (count != frame.integer("writeQueueNums")) {
            throw Rejection.error(
                    "every queue is there for both reading and writing; give the same count for each (-r, -w)");
        }
        Partitions partitions = request.session().partitions();
        Map<String, Value> attributes = TopicAttributes.updated(partitions.attributes(topic), frame);
        int permissions = frame.integer("perm");
        TopicShape shape = new TopicShape(
                count, (permissions & RouteRequests.READABLE) != 0, (permissions & RouteRequests.WRITABLE) != 0);
        partitions.declare(topic, shape);
        partitions.setAttributes(topic, attributes);
        request.answerOk();
    }

    private static void delete(Request request) {
        try {
            request.session().topics().delete(request.frame().text("topic"));
        } catch (Refusal refusal) {
            // Deleting a group goes on to delete its two topics, whether or not it has them.
            if (refusal.kind() != Refusal.Kind.NOT_FOUND) {
                throw refusal;
            }
        }
        request.answerOk();
    }

    private static void status(Request request) {
        String topic = request.frame().text("topic");
        int count = RouteRequests.shapeOf(request.session(), topic).partitions();
        Partitions partitions = request.session().partitions();
        boolean exists = partitions.shape(topic).isPresent();
        Map<ObjectNode, ObjectNode> table = new LinkedHashMap<>();
        for (int queue = 0; queue < count; queue++) {
            Partitions.Extent extent = exists ? partitions.extent(topic, queue) : new Partitions.Extent(0, 0, 0);
            table.put(
                    Json.queue(topic, queue),
                    Json.object()
                            .put("minOffset", extent.startOffset())
                            .put("maxOffset", extent.endOffset())
                            .put("lastUpdateTimestamp", extent.lastMillis()));
        }
        request.when(
                RateRequests.arrivals(request, topic, Window.MINUTE),
                recent -> request.answer(Frame.ok().body(Json.offsetTable(table, "topicPutTps", recent.perSecond()))));
    }

    private static void allSettings(Request request) {
        ObjectNode noStaticTopics = Json.object("mappingDataVersion", Json.dataVersion());
        noStaticTopics.putObject("topicQueueMappingDetailMap");
        noStaticTopics.putObject("topicQueueMappingInfoMap");
        Listing topics = Listing.ofSettings("topicConfigTable");
        request.whenListed(
                request.session().partitions().forEachTopic(topic -> topics.add(topic, settingsOf(request, topic))),
                done -> request.answer(topics.settings("totalTopicNum", noStaticTopics)));
    }

    private static ObjectNode settingsOf(Request request, String topic) {
        TopicShape shape = RouteRequests.shapeOf(request.session(), topic);
        return TopicAttributes.describe(request.session().partitions().attributes(topic), Json.object())
                .put("topicName", topic)
                .put("topicFilterType", "SINGLE_TAG")
                .put("topicSysFlag", 0)
                .put("readQueueNums", shape.partitions())
                .put("writeQueueNums", shape.partitions())
                .put("perm", RouteRequests.permissionsOf(shape));
    }
}
