package dev.braidmq.engine.mailbox;

import dev.braidmq.engine.message.Dialects;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.settings.Deduplication;
import dev.braidmq.engine.settings.DelayedRetry;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.MessageRules;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.Sequence;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A destination that holds messages, in numbered lanes: a queue's priorities or a topic's partitions. Each lane is a
 * sequence, whose id is the mailbox's followed by 16 bits for the lane.
 */
@Durable
public abstract class Mailbox extends Destination {
    public static final int LANE_BITS = 16;

    /** A channel's own lane, for the messages that come back to it. */
    public static final int RETRY_LANE = (1 << LANE_BITS) - 1;

    private QueueSpec spec;
    private final QueueType type;
    private final Index index;
    private boolean paused;

    protected Mailbox(long id, Vhost vhost, String name, QueueSpec spec, Index index) {
        super(id, vhost, name);
        this.spec = spec;
        this.type = spec.type();
        this.index = index;
    }
    /** Returns what the name of a queue leads to: that queue, or else a topic whose name no queue has had. */
    public static @Nullable Mailbox in(Vhost vhost, String name) {
        if (vhost.find(Address.Kind.QUEUE, name) instanceof Mailbox queue) {
            return queue;
        }
        return vhost.find(Address.Kind.TOPIC, name) instanceof Mailbox topic && topic.role() != StreamRole.HIDDEN
                ? topic
                : null;
    }
    /** Reads the number of a lane from a record. */
    public static int readLane(FieldReader in) {
        int lane = in.integer();
        if (lane >= 1 << LANE_BITS) {
            throw new IllegalArgumentException("there can be no lane " + lane);
        }
        return lane;
    }

    public final QueueSpec spec() {
        return spec;
    }

    /** Adds arguments from which no setting follows. */
    @Applies
    public final void addArguments(Map<String, Value> added) {
        spec = spec.with(added);
        recount();
    }

    @Applies
    final void setArguments(Map<String, Value> arguments) {
        spec = new QueueSpec(spec.durable(), spec.exclusive(), spec.autoDelete(), arguments).shared();
        recount();
    }

    public final QueueType type() {
        return type;
    }

    public final Index index() {
        return index;
    }

    public final boolean isPaused() {
        return paused;
    }

    public final QueueSettings settings() {
        return effective().queue();
    }

    /** Returns how keys decide what is delivered next, if they do. A topic's is for its channels. */
    public @Nullable Ordering ordering() {
        return settings().ordering();
    }

    /** Returns which messages it takes for repeats, if any. */
    public final @Nullable Deduplication deduplication() {
        return settings().deduplication();
    }

    /** Returns how long a message that comes back waits, if it does. A topic's is for its channels. */
    public @Nullable DelayedRetry delayedRetry() {
        return settings().delayedRetry();
    }

    /** Returns those three together. */
    public final MessageRules rules() {
        return new MessageRules(ordering(), deduplication(), delayedRetry());
    }

    public final long sequenceId(int lane) {
        return id() << LANE_BITS | lane;
    }
    /** Returns the lane that a new message takes, unless its sender has chosen one. */
    public abstract int laneFor(Envelope envelope);

    /** Returns what a message in a lane would add to its {@link #memoryBytes}. */
    public int priceOfUsing(int lane) {
        return 0;
    }

    /** Returns the lane that takes the messages of one for which there is no memory. */
    public int laneInPlaceOf(int lane) {
        return lane;
    }

    public abstract long endOffset(int lane);
    /** Returns the sequences of its own lanes. */
    public abstract List<Sequence> sequences();
    /** Returns those, and any others that hold its messages. */
    public List<Sequence> allSequences() {
        return sequences();
    }
    /** Returns how many messages a new consumer could get. */
    public abstract long messageCount();
    /** Returns how many messages have come back and wait in their places. They are neither ready nor held. */
    public long deferredCount() {
        return 0;
    }
    /** Whether anything may have to be removed without a consumer asking. */
    public abstract boolean needsHousekeeping();
    /** Whether it turns away a new message, as it is full. */
    public boolean refuses(Envelope envelope, int bodyBytes) {
        return false;
    }
    /** Returns how far the commands on queues reach it. */
    public StreamRole role() {
        return StreamRole.DECLARED;
    }
    /** Whether it is a topic that was made by being used, and has not been declared as a stream since. */
    public boolean isMadeOnFirstUse() {
        return false;
    }
    /** Returns the name that permissions are checked against. */
    public String guardedName() {
        return name();
    }

    @Override
    public String describe() {
        return vhost().describeQueue(name());
    }

    @Override
    public boolean survivesRestart() {
        return spec.durable() && !spec.exclusive();
    }

    @Override
    public EffectiveSettings settingsUnder(PolicyLookup policies) {
        return EffectiveSettings.ofMailbox(name(), spec, policies);
    }
    /** Whether its messages may be in several lanes. */
    protected boolean mayHaveLanes() {
        return sequences().size() > 1;
    }

    /** Returns one of its entries with a later time. */
    protected Entry arrivingAt(long millis, Entry entry) {
        return entry.moved(millis, entry.deadlineMillis(), entry.tag());
    }

    /** Returns the entry that it keeps for a logged message which arrives now. */
    protected abstract Entry entryFor(Entry logged, Envelope envelope, long nowMillis);
    /**
     * Returns the record by which a message that has just been appended can be found by its keys, if there is to be
     * one.
     */
    protected @Nullable Change indexKeys(int lane, long offset, long nowMillis, Envelope envelope, Dialects dialects) {
        return null;
    }

    @Applies
    protected abstract void append(int lane, long offset, Entry entry);

    @Applies
    protected void setPaused(boolean value) {
        paused = value;
    }

    @Applies
    @Override
    protected void dropContents(@Nullable Destination successor, Collection<Destination> alsoDeleted) {
        List<Sequence> spared = successor instanceof Mailbox heir ? heir.allSequences() : List.of();
        allSequences().stream().filter(sequence -> !spared.contains(sequence)).forEach(index::delete);
    }
}
