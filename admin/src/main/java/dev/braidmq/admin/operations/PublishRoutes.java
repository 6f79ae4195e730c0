package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import dev.braidmq.admin.messages.PublishRequest;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;

/** Publishing to any kind of destination, which must exist. A message is persistent unless it says otherwise. */
final class PublishRoutes {

    private final AdminContext context;

    PublishRoutes(AdminContext context) {
        this.context = context;
    }

    void addTo(Routes routes) {
        add(
                routes,
                "exchanges",
                (request, session, message) ->
                        message.publish(context, session, request.exchange("name"), keyOf(message)));
        add(
                routes,
                "queues",
                (request, session, message) -> message.publish(
                        context, session, "", QueueRoutes.find(context, request).name()));
        add(routes, "topics", this::toTopic);
        add(routes, "lists", PublishRoutes::toList);
    }

    private void add(Routes routes, String kind, PublishRequest.Sender sender) {
        PublishRequest.Sender persistently = (request, session, message) -> {
            message.properties().putIfAbsent("delivery_mode", new Value.Whole(2));
            return sender.send(request, session, message);
        };
        routes.addLarge(
                route("POST /" + kind + "/{vhost}/{name}/publish"),
                MANAGEMENT,
                request -> PublishRequest.answer(context, request, persistently));
    }

    private boolean toTopic(Request request, Session session, PublishRequest message) {
        String topic = context.catalog().topic(request.vhost(), request.name()).name();
        Envelope envelope = context.properties().envelopeOf(session, "", keyOf(message), message.properties());
        try (TopicBatch batch = session.batches().begin(new Topics.Name(topic, false))) {
            batch.add(envelope, message.body());
            batch.commit(0);
        }
        return true;
    }

    /** A list holds bodies and nothing else, and is made by its first. */
    private static boolean toList(Request request, Session session, PublishRequest message) {
        Side side = message.form().choice("end", "right", "left").equals("right") ? Side.RIGHT : Side.LEFT;
        if (!message.form().table("properties").isEmpty() || !keyOf(message).isEmpty()) {
            throw Refusal.precondition("a list holds only bodies; leave out the key, headers and properties");
        }
        return ListRoutes.withKeys(request, session, keys -> {
            keys.lists().push(Bytes.of(request.name()), side, message.body().array());
            session.traffic().count(Traffic.Event.PUBLISHED, 1);
            return true;
        });
    }

    private static String keyOf(PublishRequest message) {
        return message.form().text("routing_key", "");
    }
}
