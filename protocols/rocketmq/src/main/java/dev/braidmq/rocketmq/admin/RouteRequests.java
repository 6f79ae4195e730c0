package dev.braidmq.rocketmq.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.rocketmq.connection.Json;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.connection.RocketMqOptions;
import dev.braidmq.rocketmq.message.OwnTopics;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The name server's part. This broker is the only one, and it has every topic. */
public final class RouteRequests {
    /** A producer that finds no route sends along this one's, and so makes its topic. */
    public static final String TEMPLATE_TOPIC = "TBW102";

    static final String REPLY_TOPIC = RocketMqOptions.CLUSTER + "_REPLY_TOPIC";

    /** Clients that trace their messages make it, as any other. */
    private static final String TRACE_TOPIC = "RMQ_SYS_TRACE_TOPIC";

    static final int READABLE = 4;
    static final int WRITABLE = 2;
    private static final int TEMPLATE = 1;

    private RouteRequests() {}

    public static void addTo(Requests table) {
        table.add(105, RouteRequests::route);
        table.add(106, RouteRequests::cluster);
        table.add(206, RouteRequests::topics);
        table.add(224, RouteRequests::topics);
        table.add(304, RouteRequests::systemTopics);
        table.add(305, RouteRequests::systemTopics);
        table.add(319, RouteRequests::settings);
        table.add(101, RouteRequests::noValue);
        table.add(219, RouteRequests::noValue);
        // Deleting a topic's route, and its entry among the ordered topics. Neither exists apart from the topic.
        table.add(216, Request::answerOk);
        table.add(102, Request::answerOk);
    }

    static int permissionsOf(TopicShape shape) {
        return (shape.readable() ? READABLE : 0) | (shape.writable() ? WRITABLE : 0);
    }

    /**
     * Returns the shape that clients are told of. A retry topic has one before it exists: a consumer then finds the broker
     * at once, and misses no retry while it waits for the next look at routes.
     */
    static TopicShape shapeOf(Session session, String topic) {
        if (topic.equals(TEMPLATE_TOPIC)) {
            return TopicShape.open(TopicShape.MAX_PARTITIONS);
        }
        boolean always = topic.startsWith(OwnTopics.NAMES.retryPrefix())
                || topic.equals(REPLY_TOPIC)
                || topic.equals(RocketMqOptions.CLUSTER);
        return session.partitions()
                .shape(topic)
                .or(() -> always ? Optional.of(TopicShape.open(1)) : Optional.empty())
                .orElseThrow(() -> new Rejection(
                        Result.NO_TOPIC, "there is no topic '" + topic + "' that this user may read or write"));
    }

    private static void route(Request request) {
        String topic = request.frame().text("topic");
        TopicShape shape = shapeOf(request.session(), topic);
        ObjectNode queues = Json.object()
                .put("brokerName", RocketMqOptions.BROKER)
                .put("readQueueNums", shape.partitions())
                .put("writeQueueNums", shape.partitions())
                .put("perm", permissionsOf(shape) | (topic.equals(TEMPLATE_TOPIC) ? TEMPLATE : 0))
                .put("topicSysFlag", 0);
        ObjectNode route = Json.object("filterServerTable", Json.object());
        route.putArray("brokerDatas").add(broker(request));
        route.putArray("queueDatas").add(queues);
        request.answerWith(route);
    }

    private static void cluster(Request request) {
        ObjectNode cluster = Json.object("brokerAddrTable", Json.object(RocketMqOptions.BROKER, broker(request)));
        cluster.putObject("clusterAddrTable").putArray(RocketMqOptions.CLUSTER).add(RocketMqOptions.BROKER);
        request.answerWith(cluster);
    }

    private static void topics(Request request) {
        Listing topics = Listing.ofNames("topicList");
        request.whenListed(
                request.session().partitions().forEachTopic(topics::add), done -> request.answer(topics.names()));
    }

    /** The name server and the broker each name some. They are the same here: all that have a route. */
    private static void systemTopics(Request request) {
        List<String> topics = new ArrayList<>(List.of(TEMPLATE_TOPIC, RocketMqOptions.CLUSTER, REPLY_TOPIC));
        request.session().partitions().shape(TRACE_TOPIC).ifPresent(exists -> topics.add(TRACE_TOPIC));
        request.answerWith(Json.object("topicList", Json.texts(topics.stream()))
                .put("brokerAddr", request.caller().connection.addressForRoutes()));
    }

    private static void settings(Request request) {
        String address = request.caller().connection.addresses.broker();
        String lines = String.join(
                "\n",
                "listenPort=" + address.substring(address.lastIndexOf(':') + 1),
                "clusterTest=false",
                "enableAllTopicList=true",
                "enableControllerInNamesrv=false",
                "enableTopicList=true",
                "orderMessageEnable=false",
                "supportActingMaster=false");
        request.answer(Frame.ok().body(lines));
    }

    private static void noValue(Request request) {
        throw new Rejection(Result.NOT_FOUND, "Braid's name server keeps no values");
    }

    private static ObjectNode broker(Request request) {
        return Json.object(
                        "brokerAddrs",
                        Json.object().put("0", request.caller().connection.addressForRoutes()))
                .put("brokerName", RocketMqOptions.BROKER)
                .put("cluster", RocketMqOptions.CLUSTER)
                .put("enableActingMaster", false);
    }
}
