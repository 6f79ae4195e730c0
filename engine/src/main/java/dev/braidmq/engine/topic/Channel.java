package dev.braidmq.engine.topic;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.settings.DelayedRetry;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A queue over a topic: its consumers share the topic's messages, of which it holds no copy. It has a cursor over each
 * partition, and one lane of its own for the messages that come back from being deferred.
 */
@Durable
public final class Channel extends Queue {
    /** A cursor, its sets of offsets and its reader, and what a checkpoint copies of them. */
    static final int PARTITION_BYTES = 704;

    /** Itself, its counters and its dispatcher. */
    private static final int OWN_BYTES = 1344;

    /** The place of its keyed picker in a partition, and the reader for that. */
    private static final int KEYED_PARTITION_BYTES = 320;

    private final Topic topic;

    /** Whether a link takes the topic's messages through it. */
    private final boolean isLinks;

    /** How many messages a limit on the topic removed before this channel had finished them. */
    private long lostCount;

    private final List<SharedCursor> shared = new ArrayList<>();

    /** Where each partition stood when the channel was made. */
    private final List<Long> startOffsets = new ArrayList<>();

    Channel(long id, Topic topic, String name, boolean ephemeral, List<Long> startOffsets, long lostCount) {
        super(id, topic.vhost(), name, new QueueSpec(!ephemeral, false, ephemeral, Map.of()), topic.index());
        if (startOffsets.size() != topic.partitionCount()) {
            throw new IllegalArgumentException("a channel needs an offset for each partition of " + topic.describe());
        }
        this.topic = topic;
        this.isLinks = name.startsWith(Names.LINK_CHANNEL_PREFIX);
        this.lostCount = lostCount;
        for (long offset : startOffsets) {
            addPartition(offset);
        }
    }

    public static long priceOf(String name, int partitions) {
        return OWN_BYTES + LANE_BYTES + Sizes.of(name) + (long) partitions * PARTITION_BYTES;
    }

    /** Refuses arguments that a channel cannot have. */
    public static void validateRules(Map<String, Value> rules, String subject) {
        QueueSpec.validateRules(rules, QueueType.CLASSIC, subject);
        if (QueueSettings.of(QueueSpec.PLAIN.with(rules), null).deduplication() != null) {
            throw Refusal.precondition(subject + " stores no messages, so set deduplication on its topic");
        }
    }

    @Override
    public long memoryBytes() {
        return priceOf(name(), shared.size())
                + (delayedRetry() == null ? 0 : (long) shared.size() * RETURNS_BYTES)
                + (ordering() == null ? 0 : KEYED_BYTES + (long) shared.size() * KEYED_PARTITION_BYTES)
                + spec().memoryBytes();
    }

    public Topic topic() {
        return topic;
    }

    public boolean isLinks() {
        return isLinks;
    }

    public long lostCount() {
        return lostCount;
    }

    List<Long> startOffsets() {
        return List.copyOf(startOffsets);
    }

    /** Returns its cursor over a partition. */
    public Cursor partitionCursor(int lane) {
        return shared.get(lane);
    }
    /** Returns the cursor of the messages that have come back, unless none ever has. */
    @Nullable
    Cursor retryCursor() {
        return cursors().get(0).lane() == RETRY_LANE ? cursors().get(0) : null;
    }

    /** Returns how many messages the topic has handed to it. */
    long receivedCount() {
        return shared.stream()
                .mapToLong(cursor -> cursor.endOffset() - startOffsets.get(cursor.lane()))
                .sum();
    }

    @Override
    public Cursor cursor(int lane) {
        return lane < shared.size() ? shared.get(lane) : super.cursor(lane);
    }

    @Override
    protected boolean retainsAny() {
        return false;
    }

    @Override
    protected boolean countsDeliveries() {
        return true;
    }

    @Override
    public int laneFor(Envelope envelope) {
        return RETRY_LANE;
    }

    @Override
    public List<Sequence> sequences() {
        Cursor retries = retryCursor();
        return retries == null ? List.of() : List.of(retries.sequence());
    }

    @Override
    public Address.Kind kind() {
        return Address.Kind.CHANNEL;
    }

    @Override
    public Address address() {
        return new Address(Address.Kind.CHANNEL, topic.name(), name(), 0);
    }

    @Override
    public String guardedName() {
        return topic.name();
    }

    @Override
    public String describe() {
        return "channel '" + name() + "' of " + topic.describe();
    }

    @Override
    public boolean isNamed() {
        return false;
    }

    @Override
    public boolean survivesRestart() {
        return super.survivesRestart() && topic.survivesRestart();
    }
    /** Policies govern the topic. An ordering or retries of its own take the place of the topic's. */
    @Override
    public EffectiveSettings settingsUnder(PolicyLookup policies) {
        return super.settingsUnder(PolicyLookup.NONE);
    }

    @Override
    public @Nullable Ordering ordering() {
        Ordering own = super.ordering();
        return own != null || isLinks ? own : topic.ordering();
    }

    @Override
    public @Nullable DelayedRetry delayedRetry() {
        DelayedRetry own = super.delayedRetry();
        return own != null || isLinks ? own : topic.delayedRetry();
    }

    @Override
    protected @Nullable Destination namesake() {
        return topic.channels().find(name());
    }
    /** A time to live has no effect in a topic, and so has none here. */
    @Override
    protected Entry entryFor(Entry logged, Envelope envelope, long nowMillis) {
        return logged.moved(nowMillis, 0, 0);
    }

    @Applies
    @Override
    public Cursor openCursor(int lane) {
        return lane == RETRY_LANE ? super.openCursor(lane) : cursor(lane);
    }
    /** Starts to follow the topic's next partition. */
    @Applies
    void addPartition(long startOffset) {
        SharedCursor cursor = new SharedCursor(this, shared.size(), startOffset);
        addCursor(cursor);
        shared.add(cursor);
        startOffsets.add(startOffset);
        recount();
    }
    /** Passes over what a new partition was made with. */
    @Applies
    void startAt(int lane, long offset) {
        startOffsets.set(lane, offset);
        skip(lane, OffsetSet.of(0, offset));
    }
    /** Settles messages whoever holds them. */
    @Applies
    void skip(int lane, OffsetSet offsets) {
        shared.get(lane).skip(offsets);
    }
    /** Does the same, and counts those that it had not finished as lost. */
    @Applies
    void lose(int lane, OffsetSet offsets) {
        lostCount += shared.get(lane).skip(offsets);
    }

    @Applies
    @Override
    protected void added() {
        topic.channels().add(this);
    }

    @Applies
    @Override
    protected void dropContents(@Nullable Destination successor, Collection<Destination> alsoDeleted) {
        super.dropContents(successor, alsoDeleted);
        topic.channels().remove(this);
    }
}
