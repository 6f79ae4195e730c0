package dev.braidmq.engine.simulation.model;

import dev.braidmq.engine.publish.Publisher.Outcome;
import dev.braidmq.engine.rig.TestMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** What the broker should hold, in plain collections. It knows of no disk: it is whatever its events add up to. */
public final class Model {
    // The groups that read by POP.
    public static final String ANY_ORDER = "any";
    public static final String IN_ORDER = "ordered";

    /** Names a delivery within a run. */
    public record Tag(int channel, long tag) {}

    /** The sizes that have gone into the chain of links, and how many of them have come out. */
    public static final class Chain {
        public final List<Integer> sizes = new ArrayList<>();
        public int emerged;
    }

    /** A message that a consumer holds. */
    public record Held(QueueModel queue, QueueModel.Copy copy, int returnCount) {}

    /** Where a message goes, as that was when it was routed. */
    public record Routes(TestMessage message, List<MailboxModel> mailboxes, boolean delayed) {}

    public final Map<String, MailboxModel> mailboxes = new TreeMap<>();

    public final Map<String, SharedTopicModel> sharedTopics = new TreeMap<>();
    public final Map<String, PartitionsModel> partitioned = new TreeMap<>();

    private final Map<String, KeyedModel> keyed = new TreeMap<>();

    /** The names that each exchange is bound to. */
    final Map<String, Set<String>> bindings = new TreeMap<>();

    /** When each delayed message is due. */
    public final Map<TestMessage, Moment> timers = new LinkedHashMap<>();

    public final Map<Tag, Held> leases = new HashMap<>();

    /** The messages of open transactions, by channel number. */
    public final Map<Integer, List<Routes>> staged = new HashMap<>();

    /** The queues that owed dead letters when they were deleted. */
    public final List<QueueModel> deletedQueues = new ArrayList<>();

    /** The ids that {@link DeadLetterUse} has yet to get back. */
    public final Set<Integer> doomed = new TreeSet<>();

    public final Map<String, PopModel> popped = Map.of(ANY_ORDER, new PopModel(false), IN_ORDER, new PopModel(true));

    /** When each message is due that can be recalled and has not been, by id. */
    public final Map<Integer, Moment> recallable = new TreeMap<>();

    public final KeysModel keys = new KeysModel();
    public final Chain chain = new Chain();

    public int imports;

    public Moment now = Moment.LONG_AGO;

    /** What the last publish or commit should have answered. */
    public Outcome outcome;

    public MailboxModel mailbox(String name) {
        Violation.require(mailboxes.containsKey(name), "%s should not exist", name);
        return mailboxes.get(name);
    }

    public QueueModel queue(String name) {
        return (QueueModel) mailbox(name);
    }

    public KeyedModel keyed(KeyedPlan plan) {
        return keyed.computeIfAbsent(plan.name(), absent -> new KeyedModel(plan));
    }

    public Set<String> boundTo(String exchange) {
        return bindings.computeIfAbsent(exchange, absent -> new TreeSet<>());
    }

    public void delete(String name) {
        if (mailbox(name) instanceof QueueModel queue && queue.owesDeadLetters()) {
            deletedQueues.add(queue);
        }
        mailbox(name).deleted = true;
        mailboxes.remove(name);
        bindings.values().forEach(names -> names.remove(name));
    }

    public Routes route(TestMessage message, String exchange, String key, boolean mayDelay) {
        if (mayDelay && exchange.equals(Plan.DELAY_EXCHANGE) && message.delayMillis() > 0) {
            return new Routes(message, List.of(), true);
        }
        List<MailboxModel> reached = new ArrayList<>();
        for (String name : exchange.isEmpty() ? Set.of(key) : boundTo(exchange)) {
            if (mailboxes.containsKey(name)) {
                reached.add(mailboxes.get(name));
            }
        }
        return new Routes(message, reached, false);
    }

    public Outcome send(Routes routes) {
        if (routes.delayed) {
            timers.put(routes.message, now.plus(routes.message.delayMillis()));
            return Outcome.ROUTED;
        }
        boolean allTaken = true;
        for (MailboxModel mailbox : routes.mailboxes) {
            allTaken &= mailbox.deleted || mailbox.offer(routes.message, now);
        }
        return routes.mailboxes.isEmpty() ? Outcome.UNROUTED : allTaken ? Outcome.ROUTED : Outcome.REJECTED;
    }

    /** Forgets all that lives only as long as a process. */
    public void restart() {
        leases.values().forEach(held -> held.queue.putBack(held.copy));
        leases.clear();
        staged.clear();
        keyed.values().forEach(one -> one.backlogs().forEach(KeyedBacklog::restart));
        sharedTopics.keySet().removeIf(SharedTopicModel::isEphemeral);
        sharedTopics.values().forEach(SharedTopicModel::restart);
        for (MailboxModel mailbox : List.copyOf(mailboxes.values())) {
            mailbox.restart();
            if (!mailbox.plan.durable()) {
                delete(mailbox.plan.name());
            }
        }
    }
}
