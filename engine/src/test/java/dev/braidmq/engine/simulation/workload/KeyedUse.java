package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Death;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.publish.Publisher;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.KeyedMessage;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.KeyedPlan;
import dev.braidmq.engine.simulation.model.KeyedRules;
import dev.braidmq.engine.simulation.model.Violation;
import dev.braidmq.engine.simulation.workload.KeyedEvents.Outlet;
import dev.braidmq.engine.simulation.world.World;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.Store;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Queues and channels that order by key, share fairly, drop repeats and back off, in a vhost of their own. Policies come,
 * change and go on their backlogs, and their publisher sends its last messages again after each crash.
 */
public final class KeyedUse {
    public static final String VHOST = "keyed";

    private static final String TO_ALL = "amq.fanout";
    private static final String DEAD_QUEUE = "dead";
    private static final int PARTITIONS = 3;
    private static final int RETRIED = 8;
    private static final int ROUNDS_PER_REST = 8;
    private static final List<Integer> PRIORITIES = List.of(Envelope.NO_PRIORITY, 0, 1, 5);
    private static final List<Verdict> VERDICTS = List.of(Verdict.REQUEUE, Verdict.FAIL, Verdict.FAIL, Verdict.REJECT);

    final Client client;
    final Session session;
    final List<KeyedReader> readers = new ArrayList<>();

    private final World world;
    private final List<Outlet> outlets = new ArrayList<>();
    private final Map<KeyedPlan, Mailbox> mailboxes = new HashMap<>();
    private final Map<KeyedPlan, KeyedRules> noted = new HashMap<>();
    private int seenCount;
    private boolean seesDeadLetters;
    private boolean isChangingPolicy;

    private KeyedUse(Client client) {
        this.client = client;
        this.world = client.world;
        this.session = client.openVhost(VHOST);
        session.queues().declare(DEAD_QUEUE, new QueueSpec(true, false, false, Map.of()));
        bindToOwnExchange(DEAD_QUEUE);
        for (KeyedPlan plan : world.keyedPlans) {
            declare(plan);
            plan.outlets().forEach(name -> outlets.add(new Outlet(plan, name)));
        }
    }

    static List<Operation> operations(World world) {
        return world.keyedPlans.isEmpty()
                ? List.of()
                : List.of(
                        growing(260, KeyedUse::publishNew),
                        growing(50, KeyedUse::repeatAny),
                        growing(12, KeyedUse::changePolicy),
                        growing(1, KeyedUse::remove),
                        operation(260, KeyedUse::answer),
                        operation(30, KeyedUse::joinOrLeave),
                        operation(24, KeyedUse::get),
                        operation(2, KeyedUse::clear));
    }

    /** Checks that no consumer with credit has been left without a message that it could have. */
    public static void requireAtRest(Client client) {
        KeyedUse use = client.keyed;
        if (use != null && use.seesDeadLetters) {
            for (Outlet outlet : use.outlets) {
                boolean hasCredit = use.readersOf(outlet).stream().anyMatch(KeyedReader::hasCredit);
                use.note(outlet.plan(), new KeyedEvents.Rested(outlet, hasCredit));
            }
        }
    }

    /** Retries the last publishes, and takes out all that does not wait for a later time. */
    static void beginAudit(Client client) {
        if (client.engine.vhosts().names().contains(VHOST)) {
            KeyedUse use = of(client);
            use.retryTheLast();
            List.copyOf(use.readers).forEach(KeyedReader::disconnect);
            for (Outlet outlet : use.outlets) {
                new KeyedReader(use, outlet).subscribe(1, 0);
                new KeyedReader(use, outlet).subscribe(3, 0);
            }
            use.drain();
        }
    }

    /** Comes after every back-off has ended. */
    static void endAudit(Client client) {
        if (client.keyed != null) {
            client.keyed.drain();
            client.keyed.readers.clear();
            client.engine.vhosts().delete(VHOST, Actor.BROKER);
        }
        client.world.keyedPlans.forEach(plan -> client.note(new KeyedEvents.Drained(plan)));
    }

    /** Notes an event, after any change of the rules that it falls under. */
    void note(KeyedPlan plan, Event event) {
        seenCount++;
        rulesOf(plan);
        client.note(event);
    }

    private static Operation growing(int weight, java.util.function.Consumer<KeyedUse> action) {
        return operation(weight, use -> {
            if (use.client.mayPublish()) {
                action.accept(use);
            }
        });
    }

    private static Operation operation(int weight, java.util.function.Consumer<KeyedUse> action) {
        return new Operation(weight, (client, model) -> {
            if (client.keyed != null) {
                action.accept(of(client));
            } else if (client.mayPublish()) {
                of(client).retryTheLast();
            }
        });
    }

    private static KeyedUse of(Client client) {
        client.keyed = client.keyed != null ? client.keyed : new KeyedUse(client);
        client.keyed.watchDeadLetters();
        return client.keyed;
    }

    private void declare(KeyedPlan plan) {
        session.queues().declare(plan.name(), plan.spec());
        if (plan.kind() == KeyedPlan.Kind.WIDE_TOPIC) {
            session.partitions().declare(plan.name(), TopicShape.open(PARTITIONS));
        }
        if (plan.isTopic()) {
            plan.outlets().forEach(name -> session.topics().createChannel(plan.name(), Channels.name(name)));
        }
        bindToOwnExchange(plan.name());
        session.exchanges().bind(TO_ALL, Exchanges.Target.QUEUE, plan.name(), "", Map.of());
        mailboxes.put(plan, session.queues().require(plan.name()));
        require(plan.fixed() == null || plan.fixed().equals(rulesOf(plan)), "%s should have %s", plan, plan.fixed());
    }

    private void bindToOwnExchange(String name) {
        session.exchanges().declare(name, new ExchangeSpec(ExchangeType.FANOUT, true, false, false, Map.of()));
        session.exchanges().bind(name, Exchanges.Target.QUEUE, name, "", Map.of());
    }

    /** A policy takes effect in a task, so only the mailbox can say whether it has yet. */
    private KeyedRules rulesOf(KeyedPlan plan) {
        Mailbox mailbox = mailboxes.get(plan);
        var ordering = mailbox.ordering();
        var dedup = mailbox.deduplication();
        var retry = mailbox.delayedRetry();
        KeyedRules rules = new KeyedRules(
                ordering == null || ordering.orderBy() == null
                        ? null
                        : ordering.orderBy().toString(),
                ordering == null || ordering.fairBy() == null
                        ? null
                        : ordering.fairBy().toString(),
                ordering == null ? Long.MAX_VALUE : ordering.fairMaxInFlight(),
                dedup == null || dedup.windowMillis() == 0
                        ? null
                        : new KeyedRules.Window(dedup.windowMillis(), dedup.by().toString()),
                retry == null
                        ? null
                        : new KeyedRules.Retry(
                                retry.type().name().toLowerCase(Locale.ROOT),
                                retry.minMillis(),
                                retry.maxMillis(),
                                (long) retry.factor()));
        if (!rules.equals(noted.put(plan, rules))) {
            client.note(new KeyedEvents.Governed(plan, rules));
        }
        return rules;
    }

    private void changePolicy() {
        KeyedPlan plan = world.pick(world.keyedPlans);
        if (plan.fixed() != null || isChangingPolicy) {
            return;
        }
        KeyedRules former = rulesOf(plan);
        KeyedRules next = former.equals(KeyedRules.NONE)
                ? KeyedRules.random(world.random)
                : world.oneIn(8) ? KeyedRules.NONE : former.changed(world.random);
        if (!next.equals(former)) {
            world.coverage.hit(next.equals(KeyedRules.NONE) ? "keyed policy deleted" : "keyed policy set");
            isChangingPolicy = true;
            PartitionUse.when(client, putInForce(plan.name(), next), done -> {
                isChangingPolicy = false;
                require(rulesOf(plan).equals(next), "%s should have %s", plan, next);
            });
        }
    }

    private CompletableFuture<?> putInForce(String name, KeyedRules rules) {
        if (!rules.equals(KeyedRules.NONE)) {
            Policy policy =
                    new Policy(name, NamePattern.of("^" + name + "$"), Policy.Scope.QUEUES, 0, rules.spelled(""));
            return client.engine.policies().set(VHOST, policy, Actor.BROKER);
        }
        return client.engine.policies().delete(VHOST, Policy.Kind.REGULAR, name, Actor.BROKER);
    }

    /** A few keys and one tenant have most of the messages. */
    private void publishNew() {
        int id = world.nextNumber();
        int partBytes = world.options.partBytes();
        KeyedMessage message = new KeyedMessage(
                id,
                world.oneIn(10) ? KeyedMessage.NONE : world.random.nextInt(world.oneIn(3) ? 40 : 4),
                world.oneIn(10) ? KeyedMessage.NONE : world.random.nextInt(world.oneIn(2) ? 5 : 1),
                world.oneIn(10) ? KeyedMessage.NONE : id,
                world.pick(PRIORITIES),
                world.oneIn(8) ? world.random.nextInt(world.oneIn(2) ? 1000 : 30_000) : Envelope.NO_TTL,
                world.random.nextInt(world.oneIn(15) ? 3 * partBytes : 50));
        world.keyedSent.add(message);
        publish(message);
    }

    private void repeatAny() {
        int count = world.keyedSent.size();
        if (count > 0) {
            int back = 1 + world.random.nextInt(world.oneIn(3) ? count : Math.min(count, RETRIED));
            publish(world.keyedSent.get(count - back).repeatedAs(world.nextNumber()));
        }
    }

    private void retryTheLast() {
        int count = world.keyedSent.size();
        for (KeyedMessage message : world.keyedSent.subList(Math.max(0, count - RETRIED), count)) {
            publish(message.repeatedAs(world.nextNumber()));
        }
    }

    /** Its key says where a message goes, so that a repeat follows it. */
    private void publish(KeyedMessage message) {
        List<KeyedPlan> plans = world.keyedPlans;
        int target = Math.floorMod(message.key() + message.paddingBytes(), plans.size() + 1);
        List<KeyedPlan> reached = target == plans.size() ? plans : List.of(plans.get(target));
        reached.forEach(this::rulesOf);
        List<Long> before = reached.stream().map(this::storedCount).toList();
        client.noteBeforeTheNext(() -> {
            List<KeyedPlan> stored = IntStream.range(0, reached.size())
                    .filter(i -> storedCount(reached.get(i)) != before.get(i))
                    .mapToObj(reached::get)
                    .toList();
            world.coverage.hit(stored.size() < reached.size() ? "repeat dropped" : "keyed message stored");
            return new KeyedEvents.Offered(message, reached, stored);
        });
        send(message, reached);
        client.noteWhatWaits();
    }

    private void send(KeyedMessage message, List<KeyedPlan> reached) {
        KeyedPlan first = reached.get(0);
        if (reached.size() == 1 && first.isTopic()) {
            TopicBatch batch = session.batches().begin(first.name(), 1);
            batch.add(message.envelope(""), message.body());
            if (first.kind() == KeyedPlan.Kind.WIDE_TOPIC) {
                batch.commitTo(world.random.nextInt(PARTITIONS), 0);
            } else {
                batch.commit(0);
            }
            return;
        }
        try (Upload upload = client.engine.upload(message.body().remaining())) {
            upload.append(message.body());
            Publisher.Outcome outcome = session.publisher()
                    .publish(upload.toMessage(message.envelope(reached.size() == 1 ? first.name() : TO_ALL)));
            require(
                    outcome == Publisher.Outcome.ROUTED
                            || reached.stream().anyMatch(plan -> plan.kind() == KeyedPlan.Kind.UNIQUE),
                    "%s should be confirmed",
                    message);
        }
    }

    private long storedCount(KeyedPlan plan) {
        return mailboxes.get(plan).sequences().stream()
                .mapToLong(Sequence::endOffset)
                .sum();
    }

    private void joinOrLeave() {
        if (world.random.nextInt(3 * outlets.size() + 4) < readers.size()) {
            world.pick(readers).disconnect();
        } else {
            new KeyedReader(this, world.pick(outlets))
                    .subscribe(1 + world.random.nextInt(4), world.pick(List.of(3000L, 600_000L)));
        }
    }

    private void get() {
        Outlet outlet = world.pick(outlets);
        if (!outlet.plan().isTopic()) {
            new KeyedReader(this, outlet).get(world.oneIn(3));
        }
    }

    /** Without order, a delay of the consumer's own takes the message out of a queue, which {@link Channels} covers. */
    private void answer() {
        List<KeyedReader> holders = holders();
        if (holders.isEmpty()) {
            return;
        }
        KeyedReader reader = world.pick(holders);
        KeyedPlan plan = reader.outlet.plan();
        long tag = world.pick(List.copyOf(reader.held.keySet()));
        Verdict verdict = world.oneIn(3) ? world.pick(VERDICTS) : Verdict.ACKNOWLEDGE;
        if (world.oneIn(12) && (plan.isTopic() || rulesOf(plan).orderBy() != null)) {
            reader.defer(tag, world.random.nextLong(world.pick(List.of(1L, 500L, 500L, 40_000L))));
        } else {
            reader.answer(tag, verdict == Verdict.REJECT && plan.isTopic() ? Verdict.REQUEUE : verdict);
        }
    }

    private void clear() {
        Outlet outlet = world.pick(outlets);
        if (outlet.plan().isTopic()) {
            note(outlet.plan(), new KeyedEvents.Cleared(outlet));
            readersOf(outlet).forEach(reader -> reader.held.clear());
            session.topics().emptyChannel(outlet.plan().name(), outlet.name());
        } else {
            session.queues().purge(outlet.name());
            note(outlet.plan(), new KeyedEvents.Cleared(outlet));
        }
    }

    private void remove() {
        KeyedPlan plan = world.pick(world.keyedPlans);
        List<KeyedReader> its = readers.stream()
                .filter(reader -> reader.outlet.plan().equals(plan))
                .toList();
        note(plan, new KeyedEvents.Removed(plan));
        readers.removeAll(its);
        if (plan.isTopic()) {
            session.topics().delete(plan.name());
        } else {
            session.queues().delete(plan.name(), false, false);
        }
        for (KeyedReader reader : its) {
            reader.held.clear();
            reader.disconnect();
        }
        declare(plan);
    }

    /** Acknowledges the oldest message of each consumer, with a rest now and then, until nothing more comes. */
    private void drain() {
        for (int round = 0; round == 0 || acknowledgeSome(); round++) {
            client.node.run(0);
            if (round % ROUNDS_PER_REST == 0 || holders().isEmpty()) {
                awaitQuiet();
                requireAtRest(client);
            }
        }
        client.readBodies();
        client.node.run(0);
    }

    /** A dead letter waits while too many pages have changed, and then goes on at one of the store's next ticks. */
    private void awaitQuiet() {
        for (int ticks = 0, before = -1; before != seenCount || !client.mayPublish(); ticks++) {
            require(ticks < 1000, "the broker is never quiet: %s", client.engine.problems());
            before = seenCount;
            client.node.run(2 * Store.TICK_MILLIS);
        }
    }

    private boolean acknowledgeSome() {
        List<KeyedReader> holders = holders();
        holders.forEach(reader -> reader.answer(reader.held.firstKey(), Verdict.ACKNOWLEDGE));
        return !holders.isEmpty();
    }

    private List<KeyedReader> holders() {
        return readers.stream().filter(reader -> !reader.held.isEmpty()).toList();
    }

    private List<KeyedReader> readersOf(Outlet outlet) {
        return readers.stream().filter(reader -> reader.outlet.equals(outlet)).toList();
    }

    private void watchDeadLetters() {
        if (!seesDeadLetters) {
            seesDeadLetters = true;
            session.queues()
                    .subscribe(
                            session.consumers().open((tag, timeoutMillis) -> {}),
                            DEAD_QUEUE,
                            new ConsumeOptions(0, true, false, Map.of()),
                            new DeadLetters());
        }
    }

    private final class DeadLetters implements Consumer {
        @Override
        public boolean hasRoom() {
            return true;
        }

        @Override
        public void deliver(Delivery delivery, long tag) {
            Envelope envelope = delivery.message().envelope();
            Death death = envelope.deaths().get(0);
            Outlet source = outlets.stream()
                    .filter(outlet -> outlet.name().equals(death.queue()))
                    .findAny()
                    .orElseThrow();
            world.coverage.hit("keyed message " + death.reason());
            note(
                    source.plan(),
                    new KeyedEvents.Buried(
                            source, KeyedMessage.in(envelope).id(), death.reason() == Death.Reason.REJECTED));
        }

        @Override
        public void ended() {
            seesDeadLetters = false;
        }

        @Override
        public void refused(Refusal refusal) {
            throw new Violation("refused: " + refusal.text());
        }

        @Override
        public void failed(String reason) {
            client.unreadable(reason);
            seesDeadLetters = false;
        }
    }
}
