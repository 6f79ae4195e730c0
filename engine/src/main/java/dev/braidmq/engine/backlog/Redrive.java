package dev.braidmq.engine.backlog;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.AuditEvent;
import dev.braidmq.engine.group.GroupTopics;
import dev.braidmq.engine.group.TopicRights;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Death;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.LastDeath;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.retry.GroupRetries;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicChanges;
import dev.braidmq.engine.undeliverable.UndeliverableNote;
import dev.braidmq.engine.undeliverable.UndeliverableReason;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.format.DamageException;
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
public final class Redrive extends BacklogJob<Redrive.Page> {

    private static final int MAX_REASONS = 16;
    private static final String DAMAGED = "it is damaged; see braid damage";

    /**
     * What one request did, after a bounded amount of work.
     *
     * @param skipped how many messages that matched stayed where they are, by reason
     * @param next the position to go on from
     */
    public record Page(long moved, Map<String, Long> skipped, String next, boolean atEnd, long looked) {}

    private final Rights rights;
    private final TopicRights topicRights;
    private final GroupRetries retries;
    private final Vhost vhost;
    private final Address address;
    private final BacklogScan scan;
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
            BacklogServices services,
            Rights rights,
            TopicRights topicRights,
            GroupRetries retries,
            Address address,
            Mailbox from,
            Selection selection,
            @Nullable String toQueue,
            long maxCount,
            @Nullable String position) {
        super(services);
        this.rights = rights;
        this.topicRights = topicRights;
        this.retries = retries;
        this.vhost = rights.vhost();
        this.address = address;
        GroupTopics ownTopics = services.groups().ownTopics();
        this.scan = new BacklogScan(services.store(), services.blobs(), from, null, this::wake);
        scan.keepTo(address);
        this.commitsTransactions =
                !address.name().equals(Address.ANY_REASON) || !selection.ids().isEmpty();
        this.selector = new Selector(services.blobs(), selection, this::wake);
        this.toQueue = toQueue;
        this.maxCount = maxCount;
        this.group =
                from instanceof Topic && !ownTopics.isRetryTopic(from.name()) ? ownTopics.ownerOf(from.name()) : null;
        if (from instanceof Channel || (from instanceof Topic && (group == null || toQueue != null))) {
            throw Refusal.precondition("only a queue or undeliverable messages can be redriven, or a topic "
                    + ownTopics.deadLetterTopic("GROUP") + " to its group");
        }

        if (position != null) {
            scan.goTo(position);
        }
        scan.fixEnds(position != null);
    }

    @Override
    void work() throws IOException {
        if (services.store().isLowOnSpace()) {
            throw Refusal.precondition(Admission.REFUSE_DISK_FULL.reason() + "; " + moved + " messages were moved");
        }
        while (beginStep()) {
            BacklogScan.Item item;
            try {
                item = scan.next();
            } catch (DamageException reported) {
                skipped.merge(DAMAGED, scan.passDamagedPage(), Long::sum);
                continue;
            }
            if (item == null ? scan.hasEnded() : (selector.hasLookedEnough() || moved >= maxCount)) {
                finish(new Page(moved, skipped, scan.position(), item == null, selector.looks));
                return;
            }
            if (item == null) {
                return;
            }
            try {
                if (!look(item)) {
                    return;
                }
            } catch (DamageException reported) {
                skipped.merge(DAMAGED, 1L, Long::sum);
            }
            scan.pass(item);
            selector.looked(item.entry().bodyBytes(), slice());
            if (slice().isOver()) {
                postpone();
                return;
            }
        }
    }

    /** One that fails or is cut short has still moved some. */
    @Override
    void release() {
        if (moved > 0) {
            AuditEvent event = Action.REDRIVE.on(address).with("messages", moved);
            rights.actor().did(toQueue == null ? event : event.with("to", "queue:" + toQueue));
        }
    }

    /** Returns false, having done nothing, if it must wait for the disk. */
    private boolean look(BacklogScan.Item item) throws IOException {
        if (!selector.admits(item.id())) {
            return true;
        }
        Message message = scan.read(item);
        UndeliverableNote note = message == null ? null : scan.noteOf(item);
        Selector.Verdict verdict = selector.judge(message, note, rights);
        if (message != null && verdict == Selector.Verdict.MATCH) {
            String obstacle = group != null ? retry(group, item, message) : move(item, message, note);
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

    private @Nullable String move(BacklogScan.Item item, Message message, @Nullable UndeliverableNote note) {
        Cursor cursor = Objects.requireNonNull(item.lane().cursor);
        if (cursor.isDeferred(item.offset())) {
            return "it waits to be retried";
        } else if (cursor.isTaken(item.offset())) {
            return note == null ? "a consumer holds it" : "it has just been dropped or redriven";
        }
        if (note != null && note.reason() == UndeliverableReason.UNRESOLVED_TRANSACTION && !commitsTransactions) {
            return "redriving an unresolved transaction commits it; name undeliverable:"
                    + note.reason().label() + " or its id to do so";
        }
        String obstacle = note != null && toQueue == null
                ? services.undeliverableRedrive().send(rights, message, note)
                : requeue(message);
        if (obstacle == null) {
            services.progress()
                    .takeAndSettle(cursor, item.offset(), item.entry().bodyBytes());
        }
        return obstacle;
    }

    private @Nullable String requeue(Message message) {
        Envelope envelope = message.envelope();
        Dialect dialect = services.blobs().dialectOf(envelope);
        LastDeath death = lastDeathOf(envelope, dialect);
        String name = toQueue != null ? toQueue : death == null ? null : death.queue();
        if (name == null) {
            return "it was not dead-lettered, so name a queue to send it to";
        }
        Queue target = toQueue == null && envelope.deaths().isEmpty() ? Queue.in(vhost, name) : find(name);
        if (target == null || !rights.may(Right.WRITE, target.guardedName())) {
            return vhost.describeQueue(name) + (target == null ? " is missing" : " is not writable for this user");
        }
        if (death != null) {
            envelope = dialect.revived(envelope).readdressed(death.exchange(), death.routingKey(), List.of());
        }
        return services.enqueuer().requeue(target, message.withEnvelope(envelope));
    }

    private static @Nullable LastDeath lastDeathOf(Envelope envelope, Dialect dialect) {
        if (envelope.deaths().isEmpty()) {
            return dialect.deathElsewhere(envelope);
        }
        Death last = envelope.deaths().get(0);
        return new LastDeath(last.queue(), last.exchange(), last.routingKeys().get(0));
    }

    /** A death in this broker names a queue by its name, and a channel by its address. */
    private @Nullable Queue find(String name) {
        Queue queue = Queue.in(vhost, name);
        if (queue != null || !name.matches("channel:.+/[^/]+")) {
            return queue;
        }
        Address address = Address.parse(name);
        Topic topic = Topic.in(vhost, address.name());
        return topic == null ? null : topic.channels().find(address.reader());
    }

    private @Nullable String retry(String owner, BacklogScan.Item item, Message message) {
        topicRights.require(Right.WRITE, services.groups().ownTopics().retryTopic(owner));
        retries.revive(vhost, owner, message);
        services.recorder()
                .record(new TopicChanges.Trimmed(
                        (Topic) scan.mailbox,
                        item.lane().number,
                        OffsetSet.of(item.offset(), item.offset() + 1),
                        message.bodyBytes()));
        ((Topic) scan.mailbox).channels().all().forEach(services.progress()::forgetKeys);
        return null;
    }
}
