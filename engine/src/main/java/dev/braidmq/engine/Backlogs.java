package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.view.DropReason;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A session's commands for looking into a backlog and mending it. The futures behave as {@link Errand} says, and each
 * command needs the right to read what it names.
 */
public final class Backlogs {
    private static final String NO_POSITION = "0:0";

    private final Session session;
    private final Core core;

    Backlogs(Session session) {
        this.session = session;
        this.core = session.core;
    }

    /** Shows a page of what a queue, channel or group has not finished, or of what a topic or list holds. */
    public CompletableFuture<Peek.Page> peek(
            Address address, Peek.Start start, Selection selection, Peek.Viewer viewer) {
        session.require(Right.READ, address);
        if (address.kind() == Address.Kind.LIST) {
            return new ListPeek(session, address, start, selection, viewer).start();
        }
        if (namesEmptyStore(address)) {
            return CompletableFuture.completedFuture(new Peek.Page(NO_POSITION, true, 0));
        }
        Mailbox mailbox = mailboxAt(address);
        Position position = address.kind() == Address.Kind.GROUP ? positionAt(address) : null;
        return new MailboxPeek(session, address, mailbox, position, start, selection, viewer).start();
    }

    /**
     * Sends some of the dead letters in a queue, or in a group's dead-letter topic, back to where they died.
     *
     * @param toQueue where a queue's messages go instead, whether or not they have died
     * @param position where the last page ended, or null to begin
     */
    public CompletableFuture<Redrive.Page> redrive(
            Address address, Selection selection, @Nullable String toQueue, long maxCount, @Nullable String position) {
        session.require(Right.READ, address);
        if (namesEmptyStore(address)) {
            return CompletableFuture.completedFuture(new Redrive.Page(0, Map.of(), NO_POSITION, true, 0));
        }
        return new Redrive(session, address, mailboxAt(address), selection, toQueue, maxCount, position).start();
    }

    /** Drops the undeliverable messages of a reason, or all. They may come from anywhere, so it takes the right to read all. */
    public long purgeUndeliverable(String reason) {
        if (!session.mayOnAll(Right.READ)) {
            throw session.refused(Right.READ, "all names in vhost '" + session.vhost.name + "'");
        }
        long count = 0;
        for (Cursor cursor : UndeliverableStore.cursorsFor(session.vhost, reason)) {
            count += cursor.readyCount();
            core.dropReady(cursor, DropReason.PURGED);
        }
        return count;
    }

    /** Has a queue, channel or group get again what arrived since a time and is still kept. Gives how many that is. */
    public CompletableFuture<Long> replay(Address address, long sinceMillis) {
        session.require(Right.READ, address);
        if (address.kind() == Address.Kind.UNDELIVERABLE) {
            throw Refusal.precondition("undeliverable messages cannot be replayed; redrive them");
        }
        Mailbox mailbox = mailboxAt(address);
        if (address.kind() == Address.Kind.GROUP) {
            return replayGroup(positionAt(address), sinceMillis);
        }
        if (!(mailbox instanceof Queue queue)) {
            throw Refusal.precondition(
                    address + " has many readers; name one as channel:TOPIC/NAME or group:TOPIC/NAME");
        }
        if (!(queue instanceof Channel) && queue.settings.retentionMillis() == 0) {
            throw Refusal.precondition(queue.describe()
                    + " keeps nothing that it has finished; for the future, give it a policy such as retention=1h");
        }
        return new Rewind(session, queue, sinceMillis).start();
    }

    /**
     * Widens a topic, and deals what a group has not finished over the new partitions. It also needs the right to configure
     * the topic. Gives how many messages that was.
     */
    public CompletableFuture<Long> spread(String topic, String group, int partitions, OrderKey order) {
        Address address = new Address(Address.Kind.GROUP, topic, group, 0);
        session.require(Right.READ, address);
        session.require(Right.CONFIGURE, address);
        return new Spread(session, positionAt(address), partitions, order).start();
    }

    private CompletableFuture<Long> replayGroup(Position position, long sinceMillis) {
        position.recordProposed(core);
        Map<Integer, Long> before = new HashMap<>();
        position.marks.forEach((lane, mark) -> before.put(lane, mark.offset));
        return session.offsets()
                .resetToTime(position.group.name, position.topic.name, sinceMillis, true)
                .thenApply(after -> after.entrySet().stream()
                        .mapToLong(lane -> Math.max(0, before.getOrDefault(lane.getKey(), 0L) - lane.getValue()))
                        .sum());
    }

    private boolean namesEmptyStore(Address address) {
        return address.kind() == Address.Kind.UNDELIVERABLE
                && UndeliverableStore.cursorsFor(session.vhost, address.name()).isEmpty();
    }

    private Mailbox mailboxAt(Address address) {
        return switch (address.kind()) {
            case QUEUE -> session.queues().requireQueue(address.name());
            case TOPIC, GROUP -> session.partitions().require(Right.READ, address.name());
            case CHANNEL -> session.topics().require(Right.READ, address.name(), address.reader());
            case UNDELIVERABLE -> Objects.requireNonNull(session.vhost.undeliverable);
            case EXCHANGE, LIST ->
                throw Refusal.precondition(
                        "that cannot be done to " + address + "; name a queue, topic, channel or group");
        };
    }

    private Position positionAt(Address address) {
        return session.groups().requirePosition(address.reader(), address.name());
    }
}
