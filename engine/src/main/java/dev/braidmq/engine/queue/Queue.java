package dev.braidmq.engine.queue;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.queue.returns.LetterAmendments;
import dev.braidmq.engine.queue.returns.Returns;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A mailbox whose messages each go to one consumer: a sequence and a cursor for each priority in use. */
@Durable
public class Queue extends Mailbox {
    /** The lane of its pending dead letters, which has no cursor. */
    public static final int DEAD_LETTER_LANE = RETRY_LANE - 1;

    /** A quorum queue's price includes its top lane and one other. Few use more, so each further one is counted once used. */
    private static final int QUORUM_PRICED_LANES = 2;

    /** Itself, its list of cursors, its counters, and its places in the tables of names and ids. */
    private static final int OWN_BYTES = 216;

    /** A cursor and a sequence with a stored page and a short tail, which is what a few messages come to. */
    protected static final int LANE_BYTES = 288;

    /** The same, and its place in the list. */
    private static final int FURTHER_LANE_BYTES = LANE_BYTES + Long.BYTES;

    /** A lane of dead letters, and the task that sends them. */
    private static final int DEAD_LETTER_BYTES = LANE_BYTES + 408;

    /** A dispatcher, which a queue with a retention keeps, and the record of what it has finished. */
    private static final int RETENTION_BYTES = 1280;

    /** A dispatcher, which a queue with keys keeps, and its picker with a reader or two. The keys are in a shared cache. */
    protected static final int KEYED_BYTES = 3072;

    /** What a cursor keeps of the messages that have come back. */
    protected static final int RETURNS_BYTES = 320;

    private List<Cursor> cursors = List.of();

    protected Queue(long id, Vhost vhost, String name, QueueSpec spec, Index index) {
        super(id, vhost, name, spec, index);
    }

    public static @Nullable Queue in(Vhost vhost, String name) {
        return (Queue) vhost.find(Address.Kind.QUEUE, name);
    }
    /** Returns the memory that a queue takes once it has used every priority, or two if it is a quorum queue. */
    public static long priceOf(String name, QueueSpec spec) {
        long bytes = OWN_BYTES + LANE_BYTES + Sizes.of(name) + (spec.exclusive() ? 2 * Sizes.ENTRY_BYTES : 0);
        if (spec.arguments().isEmpty()) {
            return bytes;
        }
        QueueSettings settings = QueueSettings.of(spec, null);
        long moreLanes = spec.type() == QueueType.QUORUM ? QUORUM_PRICED_LANES - 1 : settings.maxPriority();
        return bytes + spec.memoryBytes() + moreLanes * FURTHER_LANE_BYTES + priceOf(settings);
    }

    /** Returns the part that a policy can change. */
    private static long priceOf(QueueSettings settings) {
        return (settings.deadLetterExchange() == null ? 0L : DEAD_LETTER_BYTES)
                + (settings.delayedRetry() == null ? 0 : RETURNS_BYTES)
                + (settings.retentionMillis() == 0 ? 0 : RETENTION_BYTES)
                + (settings.ordering() == null ? 0 : KEYED_BYTES);
    }

    /** Returns the queues that have a name in a vhost. */
    public static List<Queue> allIn(Vhost vhost) {
        return vhost.all(Address.Kind.QUEUE, Queue.class);
    }
    /** Returns its cursors, highest priority first. */
    public final List<Cursor> cursors() {
        return cursors;
    }
    /** Returns the cursor of a lane that has had a message. */
    public Cursor cursor(int lane) {
        Cursor cursor = findCursor(lane);
        if (cursor == null) {
            throw new IllegalArgumentException(describe() + " has no lane " + lane);
        }
        return cursor;
    }

    /** Whether the ready and the deferred messages, with so many more of so many bytes, would pass a limit. */
    public boolean exceedsLimits(long moreMessages, long moreBytes) {
        return exceedsLimits(moreMessages, moreBytes, true);
    }

    /**
     * Whether it turns away a message. Its waiting dead letters do not keep out one that comes back to it, since they may
     * be waiting for the very room that this one takes up.
     */
    @Override
    public boolean refuses(Envelope envelope, int bodyBytes) {
        return refusesWhenFull() && exceedsLimits(1, bodyBytes, !envelope.hasDiedIn(name()));
    }

    /** Whether it has to drop its head. */
    public boolean isOverLimitToDrop() {
        return !refusesWhenFull() && exceedsLimits(0, 0);
    }

    /** Returns its pending dead letters, unless it has never had any. */
    public @Nullable Sequence deadLetters() {
        return index().find(sequenceId(DEAD_LETTER_LANE));
    }

    public LetterAmendments letterAmendments() {
        return new LetterAmendments(index().paged(), sequenceId(DEAD_LETTER_LANE));
    }

    public long pendingDeadLetterCount() {
        Sequence pending = deadLetters();
        return pending == null ? 0 : pending.size();
    }

    /** Returns when a message's time to live ends here, whether that is its own or the queue's. */
    public long expiryOf(Entry entry) {
        long ttlMillis = settings().ttlMillis();
        return Math.min(
                entry.deadlineMillis() == 0 ? Durations.NEVER : entry.deadlineMillis(),
                ttlMillis == QueueSettings.NONE ? Durations.NEVER : QueueEntries.firstMillis(entry) + ttlMillis);
    }

    /** Whether it keeps any message that it has finished. */
    protected boolean retainsAny() {
        for (int i = 0; i < cursors.size(); i++) {
            if (cursors.get(i).retainsAny()) {
                return true;
            }
        }
        return false;
    }

    protected boolean countsDeliveries() {
        return type() == QueueType.QUORUM;
    }

    @Override
    public long memoryBytes() {
        long inForceBytes = priceOf(settings());
        long byPolicyBytes = inForceBytes == 0 ? 0 : inForceBytes - priceOf(QueueSettings.of(spec(), null));
        return priceOf(name(), spec()) + unpricedLanes() * FURTHER_LANE_BYTES + Math.max(0, byPolicyBytes);
    }

    @Override
    public long priceOfFollowing(Policy policy) {
        return kind() == Address.Kind.QUEUE && policy.appliesTo(name(), type())
                ? Math.max(0, priceOf(QueueSettings.of(spec(), policy)) - priceOf(settings()))
                : 0;
    }

    @Override
    public Address.Kind kind() {
        return Address.Kind.QUEUE;
    }
    /**
     * No policy applies to a link's own queue, where a limit meant for every queue would drop what a stalled link
     * holds.
     */
    @Override
    public EffectiveSettings settingsUnder(PolicyLookup policies) {
        return super.settingsUnder(name().startsWith(Names.LINK_QUEUE_PREFIX) ? PolicyLookup.NONE : policies);
    }

    @Override
    public int laneFor(Envelope envelope) {
        if (type() == QueueType.QUORUM) {
            return QuorumLanes.laneOf(envelope.priority());
        }
        return Math.max(0, Math.min(envelope.priority(), settings().maxPriority()));
    }

    @Override
    public int priceOfUsing(int lane) {
        boolean opens = type() == QueueType.QUORUM && lane != QuorumLanes.TOP && findCursor(lane) == null;
        return opens && lanesWithTop() >= QUORUM_PRICED_LANES ? FURTHER_LANE_BYTES : 0;
    }

    /** It is always of a higher priority, so that the messages which later get the lane itself cannot overtake. */
    @Override
    public int laneInPlaceOf(int lane) {
        int position = positionOf(lane);
        return position == 0 ? QuorumLanes.TOP : cursors.get(position - 1).lane();
    }

    /** Returns a number by which its lanes are served, the highest first. */
    public int rankOf(int lane) {
        return type() == QueueType.QUORUM ? QuorumLanes.priorityOf(lane) : lane;
    }

    @Override
    public long endOffset(int lane) {
        Cursor cursor = findCursor(lane);
        return cursor == null ? 0 : cursor.sequence().endOffset();
    }

    @Override
    public List<Sequence> sequences() {
        return cursors.stream().map(cursor -> cursor.sequence()).toList();
    }

    @Override
    public final List<Sequence> allSequences() {
        return Stream.concat(sequences().stream(), Stream.ofNullable(deadLetters()))
                .toList();
    }

    @Override
    public long messageCount() {
        long count = 0;
        for (int i = 0; i < cursors.size(); i++) {
            count += cursors.get(i).readyCount();
        }
        return count;
    }

    @Override
    public long deferredCount() {
        long count = 0;
        for (int i = 0; i < cursors.size(); i++) {
            Returns returns = cursors.get(i).returns();
            count += returns == null ? 0 : returns.deferredCount();
        }
        return count;
    }

    public long deferredBytes() {
        long bytes = 0;
        for (int i = 0; i < cursors.size(); i++) {
            Returns returns = cursors.get(i).returns();
            bytes += returns == null ? 0 : returns.deferredBytes();
        }
        return bytes;
    }

    @Override
    public boolean needsHousekeeping() {
        for (int i = 0; i < cursors.size(); i++) {
            if (cursors.get(i).headMayDie()) {
                return true;
            }
        }
        return settings().expiresMillis() != QueueSettings.NONE
                || isOverLimitToDrop()
                || retainsAny()
                || deferredCount() > 0;
    }

    @Override
    protected Entry arrivingAt(long millis, Entry entry) {
        return QueueEntries.notBefore(millis, entry);
    }

    @Override
    protected boolean mayHaveLanes() {
        return type() == QueueType.QUORUM || settings().maxPriority() > 0;
    }

    @Override
    protected Entry entryFor(Entry logged, Envelope envelope, long nowMillis) {
        return logged.moved(
                nowMillis, envelope.ttlMillis() == Envelope.NO_TTL ? 0 : nowMillis + envelope.ttlMillis(), 0);
    }
    /** Returns a lane's cursor, making it if the lane is new. */
    @Applies
    public Cursor openCursor(int lane) {
        Cursor cursor = findCursor(lane);
        if (cursor == null) {
            cursor = new Cursor(this, lane, index().open(sequenceId(lane)));
            addCursor(cursor);
        }
        return cursor;
    }

    @Applies
    public final Sequence openDeadLetters() {
        return index().open(sequenceId(DEAD_LETTER_LANE));
    }

    @Applies
    protected final void addCursor(Cursor cursor) {
        List<Cursor> grown = new ArrayList<>(cursors);
        grown.add(positionOf(cursor.lane()), cursor);
        cursors = List.copyOf(grown);
        if (unpricedLanes() > 0) {
            recount();
        }
    }

    @Applies
    @Override
    protected void append(int lane, long offset, Entry entry) {
        Cursor cursor = openCursor(lane);
        cursor.append(offset, QueueEntries.notBefore(cursor.sequence().lastTimeMillis(), entry));
    }

    @Applies
    @Override
    protected void dropContents(@Nullable Destination successor, Collection<Destination> alsoDeleted) {
        if (successor == null && pendingDeadLetterCount() > 0) {
            letterAmendments().forget(0, Long.MAX_VALUE);
        }
        super.dropContents(successor, alsoDeleted);
        for (Cursor cursor : cursors) {
            Returns returns = cursor.returns();
            if (returns != null) {
                returns.clear();
            }
        }
    }

    private boolean exceedsLimits(long moreMessages, long moreBytes, boolean withWaiting) {
        if (settings().maxLength() == QueueSettings.NONE && settings().maxBytes() == QueueSettings.NONE) {
            return false;
        }
        long readyBytes = deferredBytes();
        for (Cursor cursor : cursors) {
            readyBytes += cursor.readyBytes();
        }
        long count = messageCount() + deferredCount();
        // Publishers are refused while dead letters wait, or those would pile up without a limit.
        Sequence waiting = withWaiting && settings().atLeastOnce() && refusesWhenFull() ? deadLetters() : null;
        if (waiting != null) {
            count += waiting.size();
            readyBytes += waiting.bodyBytes();
        }
        return count + moreMessages > settings().maxLength()
                || readyBytes + moreBytes > settings().maxBytes();
    }

    private boolean refusesWhenFull() {
        return settings().overflow() != QueueSettings.Overflow.DROP_HEAD;
    }

    private @Nullable Cursor findCursor(int lane) {
        for (int i = 0; i < cursors.size(); i++) {
            if (cursors.get(i).lane() == lane) {
                return cursors.get(i);
            }
        }
        return null;
    }

    private long unpricedLanes() {
        return type() == QueueType.QUORUM ? Math.max(0, lanesWithTop() - QUORUM_PRICED_LANES) : 0;
    }

    /** Counts a quorum queue's lanes, and its top lane whether or not that is in use. */
    private int lanesWithTop() {
        return cursors.size() + (findCursor(QuorumLanes.TOP) == null ? 1 : 0);
    }

    private int positionOf(int lane) {
        int at = 0;
        while (at < cursors.size() && rankOf(cursors.get(at).lane()) > rankOf(lane)) {
            at++;
        }
        return at;
    }
}
