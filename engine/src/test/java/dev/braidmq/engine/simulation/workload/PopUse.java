package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.GroupStatus;
import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.group.leases.PartitionLeases;
import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.pop.PopReader;
import dev.braidmq.engine.pop.PopRequest;
import dev.braidmq.engine.pop.Popped;
import dev.braidmq.engine.pop.Pops;
import dev.braidmq.engine.pop.Receipt;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestDialect;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.PopModel;
import dev.braidmq.engine.simulation.model.PopModel.Place;
import dev.braidmq.engine.simulation.world.World;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A topic, in a vhost of its own, that one group pops in any order and another by key. Receipts are kept across crashes, and
 * are used whether or not they are still good. Delayed messages to a second topic are recalled at any moment.
 */
public final class PopUse {
    public static final String VHOST = "pop";
    private static final String TOPIC = "popped";
    private static final String LATER = "later";
    private static final String UNWANTED = TestDialect.ORDER_PREFIX + 0;
    private static final List<String> GROUPS = List.of(Model.ANY_ORDER, Model.IN_ORDER);
    private static final List<Long> TIMES = List.of(1L, 40L, 1000L, 30_000L);
    private static final int KEYS = 6;
    private static final int MAX_PARTITIONS = 4;

    private final Client client;
    private final World world;
    private final Session session;
    private final List<CompletableFuture<Popped>> polls = new ArrayList<>();

    /** Notes what a pop finishes without delivering it. */
    private final class Reader implements PopReader {
        private final String group;
        private final boolean notes;

        Reader(String group, boolean notes) {
            this.group = group;
            this.notes = notes;
        }

        @Override
        public boolean hasRoom() {
            return true;
        }

        @Override
        public boolean mayWant(int keyHash) {
            return true;
        }

        @Override
        public boolean wants(TopicMessage message) {
            boolean wants = !message.message().envelope().routingKey().equals(UNWANTED);
            if (!wants) {
                client.note(new PopEvents.FilteredOut(group, placeOf(message)));
            }
            return wants;
        }

        @Override
        public int filterCost() {
            return 1;
        }

        @Override
        public String sourceOf(TopicMessage retry) {
            return null;
        }

        @Override
        public int attemptsOf(TopicMessage retry) {
            return 0;
        }

        @Override
        public Envelope asDeadLetter(TopicMessage message, int attempts) {
            if (notes) {
                client.note(new PopEvents.Buried(group, placeOf(message), attempts));
            }
            return message.message().envelope();
        }
    }

    private PopUse(Client client) {
        this.client = client;
        this.world = client.world;
        this.session = client.openVhost(VHOST);
        QueueSpec stream = new QueueSpec(true, false, false, Map.of("x-queue-type", new Value.Chars("stream")));
        List.of(TOPIC, LATER).forEach(topic -> session.topics().declare(topic, stream));
        GROUPS.forEach(group -> session.offsets().begin(new Offsets.Place(group, TOPIC, 0), 0));
    }

    static List<Operation> operations(World world) {
        return !world.hasPops
                ? List.of()
                : List.of(
                        operation(24, PopUse::send),
                        operation(24, PopUse::pop),
                        operation(30, PopUse::useReceipt),
                        operation(4, PopUse::disturb),
                        operation(8, PopUse::delayOrRecall));
    }

    /** Requires that a broker which has had time to rest gives out all that is free, and counts the rest right. */
    public static void requireAtRest(Client client) {
        if (client.pops != null) {
            GROUPS.forEach(group -> client.pops.popAll(group, receipt -> {}));
        }
    }

    /** Shows what has survived. */
    static void beginAudit(Client client) {
        if (client.world.hasPops) {
            PopUse use = of(client);
            use.polls.forEach(poll -> poll.cancel(false));
            GROUPS.forEach(group -> client.note(new PopEvents.LeasesFound(group, use.imageOf(group))));
        }
    }

    /** Takes everything, now that all leases have ended and all timers have fired. */
    static void endAudit(Client client) {
        if (client.world.hasPops) {
            PopUse use = of(client);
            GROUPS.forEach(group -> use.popAll(group, receipt -> use.acknowledge(group, receipt)));
            use.readDelayed();
            client.engine.vhosts().delete(VHOST, Actor.BROKER);
        }
    }

    private static Operation operation(int weight, Consumer<PopUse> action) {
        return new Operation(weight, (client, model) -> {
            if (client.pops != null || client.mayPublish()) {
                action.accept(of(client));
            }
        });
    }

    private static PopUse of(Client client) {
        client.pops = client.pops != null ? client.pops : new PopUse(client);
        return client.pops;
    }

    private void send() {
        if (client.mayPublish()) {
            int key = world.random.nextInt(KEYS);
            int partition = key % count();
            Place place = new Place(
                    partition, session.partitions().extent(TOPIC, partition).endOffset());
            TopicBatch batch = batchOf(TOPIC, TestDialect.ORDER_PREFIX + key, world.nextNumber());
            client.note(new PopEvents.SentToPop(place, TestDialect.ORDER_PREFIX + key));
            batch.commitTo(partition, 0);
        }
    }

    private void pop() {
        polls.removeIf(CompletableFuture::isDone);
        if (polls.size() > 4) {
            polls.remove(0).cancel(false);
        }
        int partition = world.oneIn(4) ? world.random.nextInt(count()) : PopRequest.ANY_PARTITION;
        polls.add(pop(world.pick(GROUPS), partition, world.pick(TIMES), world.oneIn(3) ? world.pick(TIMES) : 0));
    }

    private CompletableFuture<Popped> pop(String group, int partition, long invisibleMillis, long waitMillis) {
        PopRequest request = new PopRequest(
                group,
                TOPIC,
                partition,
                1 + world.random.nextInt(4),
                150,
                invisibleMillis,
                waitMillis,
                group.equals(Model.IN_ORDER),
                true,
                PopModel.MAX_ATTEMPTS,
                null,
                null);
        CompletableFuture<Popped> poll = session.pops().pop(request, new Reader(group, true));
        PartitionUse.when(client, poll, popped -> {
            List<Popped.Leased> all = popped.messages();
            if (!all.isEmpty()) {
                client.note(new PopEvents.Leased(
                        group,
                        all.stream().map(one -> placeOf(one.message())).toList(),
                        all.stream().map(Popped.Leased::attempt).toList(),
                        popped.popMillis(),
                        invisibleMillis));
                all.forEach(one -> world.receipts.add(Map.entry(group, one.receipt())));
            }
        });
        return poll;
    }

    private void useReceipt() {
        int count = world.receipts.size();
        if (count == 0) {
            return;
        }
        var chosen = world.receipts.get(count - 1 - world.random.nextInt(Math.min(count, world.oneIn(5) ? 60 : 6)));
        String group = chosen.getKey();
        Receipt receipt = chosen.getValue();
        if (world.oneIn(3)) {
            long millis = world.oneIn(3) ? 0 : world.pick(TIMES);
            Receipt next = session.pops().changeInvisibility(group, TOPIC, receipt, millis);
            client.note(new PopEvents.InvisibilityChanged(
                    group, placeOf(receipt), receipt.popMillis(), next == null ? null : next.popMillis(), millis));
            if (next != null) {
                world.receipts.add(Map.entry(group, next));
            }
        } else if (world.oneIn(8)) {
            PartitionUse.when(
                    client,
                    session.pops().deadLetter(group, TOPIC, receipt, new Reader(group, false)),
                    outcome -> client.note(
                            new PopEvents.ReceiptUsed(group, placeOf(receipt), receipt.popMillis(), outcome, true)));
        } else {
            acknowledge(group, receipt);
        }
    }

    private void acknowledge(String group, Receipt receipt) {
        Pops.Outcome outcome = session.pops().acknowledge(group, TOPIC, receipt);
        world.coverage.hit("receipt " + outcome);
        client.note(new PopEvents.ReceiptUsed(group, placeOf(receipt), receipt.popMillis(), outcome, false));
    }

    private void disturb() {
        String group = world.pick(GROUPS);
        int partition = world.random.nextInt(count());
        long end = session.partitions().extent(TOPIC, partition).endOffset();
        if (world.oneIn(2)) {
            Offsets.Place place = new Offsets.Place(group, TOPIC, partition);
            long from = session.offsets().committed(place);
            long to = Math.min(end, from + world.random.nextInt(3));
            session.offsets().redirect(place, from);
            session.offsets().commit(place, to);
            client.note(new PopEvents.PulledInstead(group, partition, from, to));
        } else if (world.oneIn(2)) {
            long offset = Math.max(0, end - world.random.nextInt(8));
            session.offsets().reset(group, TOPIC, Map.of(partition, offset));
            client.note(new PopEvents.LeasesReset(group, partition, offset));
        } else if (count() < MAX_PARTITIONS && client.mayPublish()) {
            session.partitions().declare(TOPIC, TopicShape.open(2 * count()));
        }
    }

    private void delayOrRecall() {
        if (!world.handles.isEmpty() && world.oneIn(2)) {
            var chosen = world.handles.get(
                    world.handles.size() - 1 - world.random.nextInt(Math.min(world.handles.size(), 6)));
            PartitionUse.when(client, session.batches().recall(LATER, chosen.getValue()), outcome -> {
                world.coverage.hit("recall " + outcome);
                client.note(new PopEvents.Recalled(chosen.getKey(), outcome));
            });
        } else if (client.mayPublish()) {
            int id = world.nextNumber();
            long delayMillis = 1 + world.random.nextLong(world.pick(List.of(100L, 3000L, 200_000L)));
            TopicBatch batch = batchOf(LATER, "", id);
            client.note(new PopEvents.SentForLater(id, delayMillis));
            world.handles.add(Map.entry(id, batch.commitTo(0, delayMillis).recallHandle()));
        }
    }

    private void popAll(String group, Consumer<Receipt> then) {
        for (int rounds = 0; ; rounds++) {
            require(rounds < 10_000, "pops never end");
            CompletableFuture<Popped> poll = pop(group, PopRequest.ANY_PARTITION, 60_000, 0);
            client.node.run(0);
            require(poll.isDone() && !poll.isCompletedExceptionally(), "a pop of a broker at rest is %s", poll);
            if (poll.join().messages().isEmpty()) {
                break;
            }
            poll.join().messages().forEach(one -> then.accept(one.receipt()));
        }
        List<GroupStatus.Progress> progress =
                session.groups().status(group).orElseThrow().progress();
        client.note(new PopEvents.NothingToPop(
                group,
                progress.stream().mapToLong(GroupStatus.Progress::lag).sum(),
                progress.stream().mapToLong(GroupStatus.Progress::inFlight).sum()));
    }

    private void readDelayed() {
        Leases leases = session.consumers().open((tag, timeoutMillis) -> {});
        Inbox inbox = new Inbox(client.engine);
        var first = Map.<String, Value>of("x-stream-offset", new Value.Chars("first"));
        session.queues().subscribe(leases, LATER, new ConsumeOptions(Leases.MAX_HELD, false, false, first), inbox);
        client.node.run(0);
        leases.close();
        client.note(new PopEvents.CameLater(inbox.ids.stream().sorted().toList()));
    }

    private PopModel.Image imageOf(String group) {
        ConsumerOffsets offsets = session.groups().requireOffsets(group, TOPIC);
        Set<Place> unfinished = new HashSet<>();
        Map<Place, PopLease> leases = new HashMap<>();
        for (int lane = 0; lane < count(); lane++) {
            PartitionLeases taken = offsets.leasesIn(lane);
            for (long at = offsets.nextUnacknowledged(lane, offsets.finishedTo(lane));
                    at < offsets.topic().endOffset(lane);
                    at = offsets.nextUnacknowledged(lane, at + 1)) {
                unfinished.add(new Place(lane, at));
                if (taken != null && taken.isLeased(at)) {
                    leases.put(new Place(lane, at), taken.leaseOf(at));
                }
            }
        }
        String dead = Node.GROUP_TOPICS.deadLetterTopic(group);
        return new PopModel.Image(
                unfinished,
                leases,
                session.partitions().shape(dead).isEmpty()
                        ? 0
                        : session.partitions().extent(dead, 0).endOffset());
    }

    private TopicBatch batchOf(String topic, String key, int id) {
        TestMessage message = TestMessage.of(id, world.random.nextInt(60));
        TopicBatch batch = session.batches().begin(topic, 1);
        batch.add(message.envelope("", key), message.body());
        return batch;
    }

    private int count() {
        return session.partitions().shape(TOPIC).orElseThrow().partitions();
    }

    private static Place placeOf(TopicMessage message) {
        return new Place(message.partition(), message.offset());
    }

    private static Place placeOf(Receipt receipt) {
        return new Place(receipt.partition(), receipt.offset());
    }
}
