package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.message.Death;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.store.index.OffsetSet;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sends dead letters back for a fresh start: from a queue to the queue where each last died, without its history, and from
 * a group's dead-letter topic to that group alone. Undeliverable messages go on to where they were going.
 * Each leaves in the batch in which it arrives. Those that die again
 * meanwhile are left for the next redrive.
 */
public final class Redrive extends Job<Redrive.Page> {
    private static final int MAX_REASONS = 16;

    /**
     * What one request did, after a bounded amount of work.
     *
     * @param skipped how many messages that matched stayed where they are, by reason
     * @param next the position to go on from
     */
    public record Page(long moved, Map<String, Long> skipped, String next, boolean atEnd, long looked) {}

    private final Walk walk;
    private final Selector selector;
    private final @Nullable String toQueue;
    private final @Nullable String group;
    private final long maxCount;

    /** Redriving an unresolved transaction commits it, so the operator must have asked for those in particular. */
    private final boolean commitsTransactions;

    private final Map<String, Long> skipped = new LinkedHashMap<>();
    private long moved;

    @SuppressWarnings("this-escape") // The callbacks run later.
    Redrive(
            Session session,
            Address address,
            Mailbox from,
            Selection selection,
            @Nullable String toQueue,
            long maxCount,
            @Nullable String position) {
        super(session);
        this.walk = new Walk(core, from, null, this::wake);
        walk.keepTo(address);
        this.commitsTransactions =
                !address.name().equals(Address.ANY_REASON) || !selection.ids().isEmpty();
        this.selector = new Selector(core, selection, this::wake);
        this.toQueue = toQueue;
        this.maxCount = maxCount;
        this.group = from instanceof Topic && from.name.startsWith(Group.DEAD_PREFIX) ? Group.ownerOf(from.name) : null;
        if (from instanceof Channel || (from instanceof Topic && (group == null || toQueue != null))) {
            throw Refusal.precondition("only a queue or undeliverable messages can be redriven, or a topic "
                    + Group.DEAD_PREFIX + "GROUP to its group");
        }
        if (toQueue != null) {
            session.requireOnQueue(Right.WRITE, toQueue);
            session.queues().requireQueue(toQueue);
        }
        if (position != null) {
            walk.goTo(position);
        }
        walk.fixEnds(position != null);
    }

    @Override
    void work() throws IOException {
        if (core.store.isLowOnSpace()) {
            throw Refusal.precondition("the broker is low on disk space; " + moved + " messages were moved");
        }
        while (beginStep()) {
            Walk.Stop stop = walk.next();
            if (stop == null ? walk.hasEnded() : (selector.hasLookedEnough() || moved >= maxCount)) {
                finish(new Page(moved, skipped, walk.position(), stop == null, selector.looks));
                return;
            }
            if (stop == null || !look(stop)) {
                return;
            }
            walk.pass(stop);
            selector.looked(stop.entry().bodyBytes());
            if (selector.endsSlice()) {
                postpone();
                return;
            }
        }
    }

    /** Returns false, having done nothing, if it must wait for the disk. */
    private boolean look(Walk.Stop stop) throws IOException {
        if (!selector.admits(stop.id())) {
            return true;
        }
        Message message = walk.read(stop);
        UndeliverableNote note = message == null ? null : walk.noteOf(stop);
        Selector.Verdict verdict = selector.judge(message, note, session);
        if (message != null && verdict == Selector.Verdict.MATCH) {
            String obstacle = group != null ? retry(group, stop, message) : move(stop, message, note);
            if (obstacle == null) {
                moved++;
            } else {
                skipped.merge(
                        skipped.size() < MAX_REASONS || skipped.containsKey(obstacle) ? obstacle : "other reasons",
                        1L,
                        Long::sum);
            }
        }
        return verdict != Selector.Verdict.LOADING;
    }

    private @Nullable String move(Walk.Stop stop, Message message, @Nullable UndeliverableNote note) {
        Cursor cursor = Objects.requireNonNull(stop.lane().cursor);
        if (cursor.isTaken(stop.offset())) {
            return note == null ? "a consumer holds it" : "it has just been dropped or redriven";
        }
        if (note != null && note.reason() == UndeliverableReason.UNRESOLVED_TRANSACTION && !commitsTransactions) {
            return "redriving an unresolved transaction commits it; name undeliverable:"
                    + note.reason().label() + " or its id to do so";
        }
        String obstacle = note != null && toQueue == null
                ? new UndeliverableRedrive(session).send(message, note)
                : requeue(message);
        if (obstacle == null) {
            core.takeAndSettle(cursor, stop.offset(), stop.entry().bodyBytes());
        }
        return obstacle;
    }

    private @Nullable String requeue(Message message) {
        Envelope envelope = message.envelope();
        Death death = envelope.deaths().isEmpty() ? null : envelope.deaths().get(0);
        String name = toQueue != null ? toQueue : death == null ? null : death.queue();
        if (name == null) {
            return "it was not dead-lettered, so name a queue to send it to";
        }
        Mailbox target = find(name);
        if (target == null || !session.may(Right.WRITE, target.guardedName())) {
            return session.vhost.describeQueue(name)
                    + (target == null ? " is missing" : " is not writable for this user");
        }
        if (death != null) {
            envelope =
                    envelope.readdressed(death.exchange(), death.routingKeys().get(0), List.of());
        }
        return core.arrivals.requeue(target, message.withEnvelope(envelope));
    }

    /** A death names a queue by its name, and a channel by its address. */
    private @Nullable Mailbox find(String name) {
        Mailbox mailbox = session.vhost.queues.get(name);
        if (mailbox != null || !name.matches("channel:.+/[^/]+")) {
            return mailbox;
        }
        Address address = Address.parse(name);
        Topic topic = session.vhost.topics.get(address.name());
        return topic == null ? null : topic.channels.get(address.reader());
    }

    private @Nullable String retry(String owner, Walk.Stop stop, Message message) {
        String name = Group.RETRY_PREFIX + owner;
        session.rights.require(Right.WRITE, name);
        Topic retries = session.partitions().openOwned(name);
        Envelope envelope = core.dialectOf(message.envelope()).revived(message.envelope());
        retries.feed(core).append(0, core.blobs.append(message.withEnvelope(envelope)), envelope);
        core.record(new MessageChanges.Trimmed(
                (Topic) walk.mailbox,
                stop.lane().number,
                OffsetSet.of(stop.offset(), stop.offset() + 1),
                message.bodyBytes()));
        return null;
    }
}
