package dev.braidmq.engine.backlog;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.Groups;
import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.group.TopicRights;
import dev.braidmq.engine.keyed.KeyReport;
import dev.braidmq.engine.keyed.KeySurvey;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.queue.Queues;
import dev.braidmq.engine.retry.GroupRetries;
import dev.braidmq.engine.runtime.PendingReads;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A session's commands for looking into a backlog and mending it. The futures behave as {@code PendingRead} says, and each
 * command needs the right to read what it names.
 */
public final class Backlogs {
    private static final String NO_POSITION = "0:0";
    private final BacklogServices services;
    private final Rights rights;
    private final TopicRights topicRights;
    private final PendingReads reads;
    private final Queues queues;
    private final Topics topics;
    private final Groups groups;
    private final Offsets offsets;
    private final GroupRetries retries;

    private final Vhost vhost;

    public Backlogs(
            BacklogServices services,
            Rights rights,
            TopicRights topicRights,
            PendingReads reads,
            Queues queues,
            Topics topics,
            Groups groups,
            Offsets offsets,
            GroupRetries retries) {
        this.services = services;
        this.rights = rights;
        this.topicRights = topicRights;
        this.reads = reads;
        this.queues = queues;
        this.topics = topics;
        this.groups = groups;
        this.offsets = offsets;
        this.retries = retries;
        this.vhost = rights.vhost();
    }

    /** Shows a page of what a queue, channel or group has not finished, or of what a topic or list holds. */
    public CompletableFuture<Peek.Page> peek(
            Address address, Peek.Start start, Selection selection, Peek.Viewer viewer) {
        topicRights.requireOn(Right.READ, address);
        if (address.kind() == Address.Kind.LIST) {
            return new ListPeek(services, rights, address, start, selection, viewer).start(reads, rights);
        }
        if (namesEmptyStore(address)) {
            return CompletableFuture.completedFuture(new Peek.Page(NO_POSITION, true, 0));
        }
        Mailbox mailbox = mailboxAt(address);
        ConsumerOffsets group = address.kind() == Address.Kind.GROUP ? offsetsAt(address) : null;
        return new MailboxPeek(services, rights, address, mailbox, group, start, selection, viewer)
                .start(reads, rights);
    }

    /** Names the keys that hold the backlog of a queue or channel which has an ordering. */
    public CompletableFuture<KeyReport> keys(Address address) {
        topicRights.requireOn(Right.READ, address);
        if (address.kind() != Address.Kind.QUEUE && address.kind() != Address.Kind.CHANNEL) {
            throw Refusal.precondition(address + " has no keys; name a queue or channel");
        }
        return reads.start(new KeySurvey((Queue) mailboxAt(address), services.blobs(), services.progress()));
    }

    /**
     * Shows a page of the delayed messages and retries that wait for an exchange, queue or topic, roughly by when they are
     * due. Those of a topic also wait for its channels and groups.
     */
    public CompletableFuture<Peek.Page> peekDelayed(
            Address address, Peek.Start start, Selection selection, Peek.DelayedViewer viewer) {
        topicRights.requireOn(Right.READ, address);
        List<Destination> targets = switch (address.kind()) {
            case EXCHANGE -> services.delayTable().exchangesNamed(vhost, address.name());
            case QUEUE, TOPIC -> List.of(mailboxAt(address));
            case CHANNEL -> List.of(mailboxAt(address), Topic.require(vhost, address.name()));
            case GROUP -> List.of(offsetsAt(address).topic());
            case LIST, UNDELIVERABLE -> throw noDelayLeadsTo(address);
        };
        if (targets.isEmpty()) {
            throw Refusal.notFound("no " + vhost.describeExchange(address.name()));
        }
        Peek.Start amongTimers = start;
        if (targets.get(0) instanceof Queue queue) {
            if (DeferredPeek.begins(queue, start)) {
                boolean hasTimers =
                        targets.stream().anyMatch(target -> services.delays().countFor(target) > 0);
                return new DeferredPeek(services, queue, hasTimers, start, selection, viewer).start(reads, rights);
            }
            amongTimers = DeferredPeek.amongTimers(queue, start);
        }
        return new DelayedPeek(services, Set.copyOf(targets), amongTimers, selection, viewer).start(reads, rights);
    }

    /**
     * Sends some of the dead letters in a queue, or in a group's dead-letter topic, back to where they died.
     *
     * @param toQueue where a queue's messages go instead, whether or not they have died
     * @param position where the last page ended, or null to begin
     */
    public CompletableFuture<Redrive.Page> redrive(
            Address address, Selection selection, @Nullable String toQueue, long maxCount, @Nullable String position) {
        topicRights.requireOn(Right.READ, address);
        if (namesEmptyStore(address)) {
            return CompletableFuture.completedFuture(new Redrive.Page(0, Map.of(), NO_POSITION, true, 0));
        }
        Redrive redrive = new Redrive(
                services,
                rights,
                topicRights,
                retries,
                address,
                mailboxAt(address),
                selection,
                toQueue,
                maxCount,
                position);
        if (toQueue != null) {
            rights.requireOnQueue(Right.WRITE, toQueue);
            queues.requireQueue(toQueue);
        }
        return redrive.start(reads, rights);
    }

    /**
     * Drops the undeliverable messages of a reason, or all. They may come from anywhere, so it takes the right to read
     * all.
     */
    public long purgeUndeliverable(String reason) {
        if (!rights.mayOnAll(Right.READ)) {
            throw rights.refused(Right.READ, "all names in vhost '" + vhost.name() + "'");
        }
        long count = 0;
        for (Cursor cursor : services.undeliverable().cursorsFor(vhost, reason)) {
            count += cursor.readyCount();
            services.progress().dropReady(cursor, DropReason.PURGED);
        }
        rights.actor().purged(Address.of(Address.Kind.UNDELIVERABLE, reason), "ready", count);
        return count;
    }

    /**
     * Drops the delayed messages and retries that wait for an exchange, queue, topic or channel, and returns how many there
     * were. An exchange that went by itself is still named by its address.
     */
    public long purgeDelayed(Address address) {
        topicRights.requireOn(address.kind() == Address.Kind.TOPIC ? Right.CONFIGURE : Right.READ, address);
        if (address.kind() == Address.Kind.GROUP || address.kind() == Address.Kind.UNDELIVERABLE) {
            throw noDelayLeadsTo(address);
        }
        boolean isExchange = address.kind() == Address.Kind.EXCHANGE;
        Destination target = isExchange ? vhost.find(address) : mailboxAt(address);
        long count = isExchange ? services.delays().dropOrphans(vhost, address.name()) : 0;
        if (target == null && count == 0) {
            throw Refusal.notFound("no " + vhost.describeExchange(address.name()));
        }
        if (target != null && services.delays().countFor(target) > 0) {
            count += services.delays().countFor(target);
            services.delays().dropAll(target);
        }
        count += target instanceof Queue queue ? services.progress().dropDeferred(queue) : 0;
        rights.actor().purged(address, "delayed", count);
        services.groups().statistics().countDropped(vhost, DropReason.PURGED, count);
        return count;
    }

    /** Drops the dead letters that wait at a queue or channel, even a deleted one, and returns how many there were. */
    public long purgeDeadLetters(Address address) {
        topicRights.requireOn(Right.READ, address);
        if (address.kind() != Address.Kind.QUEUE && address.kind() != Address.Kind.CHANNEL) {
            throw Refusal.precondition("no dead letters wait at " + address + "; name a queue or channel");
        }
        long count = services.deadLettering().dropPending(vhost, address);
        if (count == 0) {
            mailboxAt(address);
        }
        rights.actor().purged(address, "dead_letters", count);
        services.groups().statistics().countDropped(vhost, DropReason.PURGED, count);
        return count;
    }

    /** Has a queue, channel or group get again what arrived since a time and is still kept. Gives how many that is. */
    public CompletableFuture<Long> replay(Address address, long sinceMillis) {
        topicRights.requireOn(Right.READ, address);
        if (address.kind() == Address.Kind.UNDELIVERABLE) {
            throw Refusal.precondition("undeliverable messages cannot be replayed; redrive them");
        }
        Mailbox mailbox = mailboxAt(address);
        if (address.kind() == Address.Kind.GROUP) {
            return replayGroup(offsetsAt(address), sinceMillis)
                    .thenApply(count -> replayed(address, sinceMillis, count));
        }
        if (!(mailbox instanceof Queue queue)) {
            throw Refusal.precondition(
                    address + " has many readers; name one as channel:TOPIC/NAME or group:TOPIC/NAME");
        }
        if (!(queue instanceof Channel) && queue.settings().retentionMillis() == 0) {
            throw Refusal.precondition(queue.describe()
                    + " keeps nothing that it has finished; for the future, give it a policy such as retention=1h");
        }
        return new Replay(services, queue, sinceMillis)
                .start(reads, rights)
                .thenApply(count -> replayed(address, sinceMillis, count));
    }

    /**
     * Widens a topic, and deals what a group has not finished over the new partitions. It also needs the right to configure
     * the topic. Gives how many messages that was.
     */
    public CompletableFuture<Long> spread(String topic, String group, int partitions, OrderKey order) {
        Address address = new Address(Address.Kind.GROUP, topic, group, 0);
        topicRights.requireOn(Right.READ, address);
        topicRights.requireOn(Right.CONFIGURE, address);
        return new Spread(services, offsetsAt(address), partitions, order)
                .start(reads, rights)
                .thenApply(count -> {
                    rights.actor()
                            .did(Action.SPREAD
                                    .on(address)
                                    .with("partitions", partitions)
                                    .with("messages", count));
                    return count;
                });
    }

    private long replayed(Address address, long sinceMillis, long count) {
        if (count > 0) {
            rights.actor()
                    .did(Action.REPLAY
                            .on(address)
                            .with("since", Instant.ofEpochMilli(sinceMillis).toString())
                            .with("messages", count));
        }
        return count;
    }

    private static Refusal noDelayLeadsTo(Address address) {
        return Refusal.precondition("no delay leads to " + address + "; name an exchange, queue, topic or channel");
    }

    private boolean namesEmptyStore(Address address) {
        return address.kind() == Address.Kind.UNDELIVERABLE
                && services.undeliverable().cursorsFor(vhost, address.name()).isEmpty();
    }

    private Mailbox mailboxAt(Address address) {
        return switch (address.kind()) {
            case QUEUE -> queues.requireQueue(address.name());
            case TOPIC, GROUP -> topicRights.topic(Right.READ, address.name());
            case CHANNEL -> topics.require(Right.READ, address.name(), address.reader());
            case UNDELIVERABLE ->
                Objects.requireNonNull(services.undeliverable().storeOf(vhost));
            case EXCHANGE, LIST ->
                throw Refusal.precondition(
                        "that cannot be done to " + address + "; name a queue, topic, channel or group");
        };
    }

    private ConsumerOffsets offsetsAt(Address address) {
        return groups.requireOffsets(address.reader(), address.name());
    }

    private CompletableFuture<Long> replayGroup(ConsumerOffsets group, long sinceMillis) {
        services.groups().commits().recordHeldBack(group);
        Map<Integer, Long> before = new HashMap<>();
        group.commits().forEach((lane, commit) -> before.put(lane, commit.offset()));
        return offsets.resetToTime(group.group().name(), group.topic().name(), sinceMillis, true)
                .thenApply(after -> after.entrySet().stream()
                        .mapToLong(lane -> Math.max(0, before.getOrDefault(lane.getKey(), 0L) - lane.getValue()))
                        .sum());
    }
}
