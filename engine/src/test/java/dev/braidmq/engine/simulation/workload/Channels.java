package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.SharedTopicModel;
import dev.braidmq.engine.simulation.workload.ChannelEvents.Order;
import dev.braidmq.engine.simulation.workload.ChannelEvents.Place;
import dev.braidmq.engine.simulation.world.World;
import dev.braidmq.engine.topic.TopicStatus;
import dev.braidmq.engine.topic.Topics;
import java.util.ArrayList;
import java.util.List;

/** Topics that are made on first use, published to in batches and read through channels. */
public final class Channels {
    private static final List<String> TOPICS = List.of("t0", "t0", "t0", "t1", "t#ephemeral");

    /** One has the name of a queue, with which it has nothing to do. */
    private static final List<String> CHANNELS = List.of("q0", "c1", "c#ephemeral");

    private static final List<Order> ORDERS =
            List.of(Order.PAUSE, Order.UNPAUSE, Order.UNPAUSE, Order.UNPAUSE, Order.EMPTY, Order.DELETE);

    /** A batch that has yet to be committed. */
    record Batch(String topic, TopicBatch staged, List<TestMessage> messages) {}

    private Channels() {}

    static List<Operation> operations() {
        return List.of(
                new Operation(16, Channels::publish),
                new Operation(5, (client, model) -> joinOrLeave(client)),
                new Operation(30, (client, model) -> answer(client)),
                new Operation(3, (client, model) -> administer(client)),
                new Operation(2, (client, model) -> list(client, false)));
    }

    static Topics.Name name(String text) {
        return new Topics.Name(text, SharedTopicModel.isEphemeral(text));
    }

    /** Notes an event, after whatever the topic's timers have done before it. */
    static void note(Client client, String topic, Event event) {
        noteTimers(client, topic);
        client.note(event);
    }

    /** Notes the timers that fired in the last life, when there may have been channels that are now gone. */
    static void noteRecovered(Client client) {
        statuses(client).forEach(topic -> noteTimers(client, topic.name()));
    }

    public static void list(Client client, boolean atRest) {
        client.note(new ChannelEvents.Listed(statuses(client), atRest));
    }

    /** Has every channel deliver all that it holds or will get, with a first channel for a topic that has none. */
    static void beginAudit(Client client) {
        List.copyOf(client.readers).forEach(ChannelReader::disconnect);
        client.batches.forEach(batch -> batch.staged.close());
        list(client, false);
        for (TopicStatus topic : statuses(client)) {
            order(client, topic.name(), Order.UNPAUSE);
            List<String> names = topic.channels().stream()
                    .map(TopicStatus.ChannelStatus::name)
                    .toList();
            for (String channel : names.isEmpty() ? List.of("first") : names) {
                Place place = new Place(topic.name(), channel);
                new ChannelReader(client, place, Leases.MAX_HELD, 4 * Delays.MAX_MILLIS);
                order(client, place, Order.UNPAUSE);
            }
        }
    }

    /** Comes after every timer has fired. */
    static void endAudit(Client client) {
        list(client, false);
        for (TopicStatus topic : statuses(client)) {
            require(topic.channels().stream().allMatch(one -> one.ready() + one.deferred() == 0), "%s is stuck", topic);
            order(client, topic.name(), Order.DELETE);
        }
    }

    private static void noteTimers(Client client, String topic) {
        client.session
                .topics()
                .status(topic)
                .ifPresent(status -> client.note(new ChannelEvents.Received(topic, status.received())));
    }

    private static List<TopicStatus> statuses(Client client) {
        return TOPICS.stream()
                .distinct()
                .sorted()
                .flatMap(name -> client.session.topics().status(name).stream())
                .toList();
    }

    /** Adds to a batch, new or kept from an earlier task, and then keeps it, gives it up or commits it. */
    private static void publish(Client client, Model model) {
        World world = client.world;
        if (!client.mayPublish()) {
            return;
        }
        String topic = world.pick(TOPICS);
        Batch batch = client.batches.isEmpty() || (client.batches.size() < 2 && world.oneIn(2))
                ? new Batch(topic, client.session.batches().begin(name(topic)), new ArrayList<>())
                : client.batches.remove(0);
        for (int count = 1 + world.random.nextInt(world.oneIn(10) ? 12 : 2); count > 0; count--) {
            int partBytes = world.options.partBytes();
            TestMessage message = TestMessage.of(
                    world.nextNumber(), world.random.nextInt(world.oneIn(15) ? 3 * partBytes : partBytes / 2));
            batch.staged.add(message.envelope("", ""), message.body());
            batch.messages.add(message);
        }
        if (world.oneIn(5)) {
            world.coverage.hit("batch kept");
            batch.staged.keep();
            client.batches.add(batch);
        } else if (world.oneIn(20)) {
            batch.staged.close();
        } else {
            noteTimers(client, batch.topic);
            SharedTopicModel target = model.sharedTopics.get(batch.topic);
            long delayMillis = (target == null || target.delayed.isEmpty()) && world.oneIn(4) ? anyDelay(world) : 0;
            client.note(new ChannelEvents.BatchPublished(batch.topic, batch.messages, delayMillis));
            batch.staged.commit(delayMillis);
        }
    }

    private static long anyDelay(World world) {
        return world.random.nextLong(world.pick(List.of(40L, 500L, 3000L, 3000L, 200_000L)));
    }

    private static void joinOrLeave(Client client) {
        World world = client.world;
        if (world.random.nextInt(8) < client.readers.size()) {
            world.pick(client.readers).disconnect();
        } else {
            Place place = new Place(world.pick(TOPICS), world.pick(CHANNELS));
            new ChannelReader(client, place, 1 + world.random.nextInt(6), world.pick(List.of(3000L, 60_000L)));
        }
    }

    private static void answer(Client client) {
        World world = client.world;
        for (ChannelReader reader : List.copyOf(client.readers)) {
            if (!reader.held.isEmpty() && world.oneIn(2)) {
                long tag = world.pick(List.copyOf(reader.held.keySet()));
                if (world.oneIn(4)) {
                    reader.giveBack(tag, world.oneIn(3) ? 0 : anyDelay(world));
                } else {
                    reader.finish(tag);
                }
            }
        }
    }

    private static void administer(Client client) {
        World world = client.world;
        client.session.topics().status(world.pick(TOPICS)).ifPresent(topic -> {
            if (topic.channels().isEmpty() || world.oneIn(3)) {
                order(client, topic.name(), world.pick(ORDERS));
            } else {
                order(
                        client,
                        new Place(topic.name(), world.pick(topic.channels()).name()),
                        world.pick(ORDERS));
            }
        });
    }

    private static void order(Client client, String topic, Order order) {
        note(client, topic, new ChannelEvents.TopicOrdered(topic, order));
        Topics topics = client.session.topics();
        switch (order) {
            case PAUSE, UNPAUSE -> topics.setPaused(topic, order == Order.PAUSE);
            case EMPTY -> topics.empty(topic);
            case DELETE -> topics.delete(topic);
        }
    }

    private static void order(Client client, Place place, Order order) {
        note(client, place.topic(), new ChannelEvents.ChannelOrdered(place, order));
        Topics topics = client.session.topics();
        switch (order) {
            case PAUSE, UNPAUSE -> topics.setChannelPaused(place.topic(), place.channel(), order == Order.PAUSE);
            case EMPTY -> {
                client.readers.stream()
                        .filter(reader -> reader.place.equals(place))
                        .forEach(reader -> reader.held.clear());
                topics.emptyChannel(place.topic(), place.channel());
            }
            case DELETE -> topics.deleteChannel(place.topic(), place.channel());
        }
    }
}
