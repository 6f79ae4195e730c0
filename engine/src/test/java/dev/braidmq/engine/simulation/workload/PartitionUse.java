package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.partition.PartitionReader;
import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.engine.prepared.PreparedMessages;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.retry.GroupRetries;
import dev.braidmq.engine.rig.BodyCheck;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestDialect;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.model.PartitionsModel;
import dev.braidmq.engine.simulation.model.PartitionsModel.Mark;
import dev.braidmq.engine.simulation.world.World;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.value.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Uses a topic as RocketMQ's clients do: by partition and offset, in groups, with prepared messages and retries. */
final class PartitionUse {
    static final String TOPIC = "parts";
    static final List<String> GROUPS = List.of("g0", "g1");
    static final String RETRIES = Node.GROUP_TOPICS.retryTopic(GROUPS.get(0));
    static final String OWNER = "senders";
    static final int KEYS = 3;

    private static final int MAX_PARTITIONS = 4;

    private PartitionUse() {}

    static List<Operation> operations() {
        return List.of(
                operation(10, PartitionUse::send),
                operation(5, PartitionUse::prepare),
                operation(4, PartitionUse::resolve),
                operation(6, PartitionUse::read),
                operation(6, PartitionUse::commit),
                operation(2, PartitionUse::reset),
                operation(1, PartitionUse::administer));
    }

    static String keyOf(TestMessage message) {
        return TestDialect.KEY_PREFIX + message.id() % KEYS;
    }

    static void widen(Client client, int count) {
        client.note(new PartitionEvents.Widened(count));
        client.session.partitions().declare(TOPIC, TopicShape.open(count));
    }

    static TopicBatch.Receipt prepare(Client client, int partition, long checkAfterMillis) {
        TopicBatch batch = client.session.batches().begin(TOPIC, 1);
        TestMessage message = add(client.world, batch);
        TopicBatch.Receipt receipt = batch.prepare(partition, OWNER, checkAfterMillis);
        client.note(new PartitionEvents.HalfSent(receipt.locator(), message, partition, checkAfterMillis));
        return receipt;
    }

    static void resolve(Client client, long locator, boolean commit) {
        when(
                client,
                client.session.prepared().resolve(locator, OWNER, commit),
                wasOpen -> client.note(new PartitionEvents.HalfResolved(locator, commit, wasOpen)));
    }

    /** Reads what is at hand, up to a number of messages, and returns their locators. */
    static List<Long> read(Client client, String topic, int partition, PartitionReader reader, long from, int limit) {
        List<TestMessage> messages = new ArrayList<>();
        List<Long> locators = new ArrayList<>();
        try {
            reader.read(from, new PartitionReader.Taker() {
                @Override
                public boolean mayWant(int keyHash) {
                    return true;
                }

                @Override
                public boolean offer(TopicMessage read) {
                    client.bodies.add(new BodyCheck(client.engine, read.message(), client::unreadable));
                    messages.add(TestMessage.in(read.message().envelope()));
                    locators.add(read.locator());
                    return messages.size() < limit;
                }
            });
        } catch (IOException e) {
            client.unreadable(e.getMessage());
        }
        Partitions.Extent extent = client.session.partitions().extent(topic, partition);
        client.note(new PartitionEvents.PartitionRead(topic, partition, extent, from, messages));
        return locators;
    }

    /** Notes where a group stands. Only a pending reset redirects a read from an impossible offset. */
    static void noteMark(Client client, Offsets.Place place) {
        Offsets offsets = client.session.offsets();
        long offset = offsets.committed(place);
        Mark mark = offset == Offsets.NONE ? null : new Mark(offset, offsets.redirect(place, -1) != Offsets.NONE);
        client.note(new PartitionEvents.OffsetSeen(place.group(), place.partition(), mark));
    }

    /** A future would swallow what its callback throws, so that is thrown again in a task of its own. */
    static <T> void when(Client client, CompletableFuture<T> result, Consumer<T> then) {
        if (!result.isDone()) {
            client.world.coverage.hit("read waits for the disk");
        }
        result.thenAccept(then).exceptionally(failure -> {
            Throwable cause = failure.getCause();
            if (!(cause instanceof Refusal || cause instanceof CancellationException)) {
                client.node.scheduler.execute(() -> {
                    if (!(cause instanceof IOException)) {
                        throw new AssertionError(cause);
                    }
                    client.unreadable(cause.getMessage());
                });
            }
            return null;
        });
    }

    private static Operation operation(int weight, BiConsumer<Client, PartitionsModel> action) {
        return new Operation(weight, (client, model) -> {
            if (!model.partitioned.containsKey(TOPIC)) {
                widen(client, 1);
            }
            action.accept(client, model.partitioned.get(TOPIC));
        });
    }

    private static TestMessage add(World world, TopicBatch batch) {
        int partBytes = world.options.partBytes();
        TestMessage message = TestMessage.of(
                world.nextNumber(), world.random.nextInt(world.oneIn(15) ? 3 * partBytes : partBytes / 4));
        batch.add(message.envelope("", keyOf(message)), message.body());
        return message;
    }

    private static int anyPartition(Client client, PartitionsModel topic) {
        return client.world.random.nextInt(topic.partitions.size());
    }

    private static void send(Client client, PartitionsModel topic) {
        if (!client.mayPublish()) {
            return;
        }
        int partition = anyPartition(client, topic);
        TopicBatch batch = client.session.batches().begin(TOPIC, 1);
        List<TestMessage> messages = new ArrayList<>();
        for (int count = 1 + client.world.random.nextInt(3); count > 0; count--) {
            messages.add(add(client.world, batch));
        }
        long offset = topic.endOffset(partition);
        client.note(new PartitionEvents.SentTo(partition, messages));
        require(batch.commitTo(partition, 0).offset() == offset, "the batch should be at %d", offset);
    }

    private static void prepare(Client client, PartitionsModel topic) {
        client.session.prepared().register(OWNER, new PreparedMessages.Checker() {
            @Override
            public boolean hasRoom() {
                return true;
            }

            @Override
            public void check(TopicMessage half, int attempt) {
                client.note(new PartitionEvents.HalfChecked(
                        half.locator(), TestMessage.in(half.message().envelope())));
            }
        });
        if (client.mayPublish()) {
            prepare(client, anyPartition(client, topic), client.world.random.nextInt(3000));
        }
    }

    /** It is sometimes said twice, as by a sender and then by another that was asked. */
    private static void resolve(Client client, PartitionsModel topic) {
        if (!topic.halves.isEmpty()) {
            long locator = client.world.pick(List.copyOf(topic.halves.keySet()));
            do {
                resolve(client, locator, !client.world.oneIn(3));
            } while (client.world.oneIn(5));
        }
    }

    private static void read(Client client, PartitionsModel topic) {
        int partition = anyPartition(client, topic);
        PartitionReader reader = client.session.partitions().reader(TOPIC, partition, "");
        long from = client.world.random.nextLong(reader.startOffset(), reader.endOffset() + 1);
        List<Long> locators = read(client, TOPIC, partition, reader, from, 3);
        if (!locators.isEmpty() && client.world.oneIn(2)) {
            when(
                    client,
                    client.session
                            .retries()
                            .giveBack(
                                    GROUPS.get(0),
                                    locators.get(0),
                                    failed -> new GroupRetries.Retry(
                                            failed.message().envelope(), 0, false)),
                    retry -> client.note(new PartitionEvents.Retried(TestMessage.in(retry.envelope()))));
        }
    }

    /** Commits an offset, or follows a reset as a reader would. */
    private static void commit(Client client, PartitionsModel topic) {
        Offsets.Place place = new Offsets.Place(client.world.pick(GROUPS), TOPIC, anyPartition(client, topic));
        Mark mark = topic.mark(place.group(), place.partition());
        if (mark != null && mark.reset() && client.world.oneIn(2)) {
            noteMark(client, place);
            require(client.session.offsets().redirect(place, mark.offset()) == Offsets.NONE, "it is sent elsewhere");
            client.note(
                    new PartitionEvents.OffsetsReset(place.group(), Map.of(place.partition(), mark.offset()), false));
        } else {
            long offset = client.world.random.nextLong(topic.endOffset(place.partition()) + 1);
            boolean accepted = client.session.offsets().commit(place, offset);
            client.note(new PartitionEvents.OffsetCommitted(place.group(), place.partition(), offset, accepted));
        }
    }

    private static void reset(Client client, PartitionsModel topic) {
        String group = client.world.pick(GROUPS);
        if (topic.marks.containsKey(group)) {
            long millis = client.node.nowMillis() - client.world.random.nextInt(5000);
            when(
                    client,
                    client.session.offsets().resetToTime(group, TOPIC, millis, false),
                    offsets -> client.note(new PartitionEvents.OffsetsReset(group, offsets, true)));
        }
    }

    private static void administer(Client client, PartitionsModel topic) {
        if (client.world.oneIn(10)) {
            client.note(new PartitionEvents.PartitionsDeleted());
            client.session.topics().delete(TOPIC);
        } else if (client.world.oneIn(6)) {
            String group = client.world.pick(GROUPS);
            client.note(new PartitionEvents.GroupDeleted(group));
            client.session.groups().delete(group);
        } else if (client.world.oneIn(6) && !topic.marks.isEmpty()) {
            String group = client.world.pick(List.copyOf(topic.marks.keySet()));
            client.note(new PartitionEvents.OffsetsDeleted(group));
            client.session.groups().deleteOffsets(group, TOPIC);
        } else {
            widen(client, Math.min(MAX_PARTITIONS, 2 * topic.partitions.size()));
        }
    }
}
