package dev.braidmq.engine.backlog;

import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.undeliverable.UndeliverableNote;
import dev.braidmq.engine.undeliverable.UndeliverableStore;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.Store;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Goes through what a queue, topic or channel holds without taking anything: a queue's priorities one after another, and
 * partitions merged by time between a topic's fences. Where it has got to can be written down, as {@code LANE:OFFSET} for each lane, and resumed.
 */
final class BacklogScan {

    private static final Pattern PLACE = Pattern.compile("(\\d{1,5}):(\\d{1,18})(?:-(\\d{1,18}))?");
    private static final long UNKNOWN = -1;

    /** One lane. Its offset is unknown while that of a time is being looked up. */
    static final class Lane {
        final int number;
        final Sequence sequence;
        final @Nullable Cursor cursor;
        final SequenceReader reader;
        long floor;
        long offset;
        long endOffset = Long.MAX_VALUE;

        private Lane(int number, Sequence sequence, @Nullable Cursor cursor, SequenceReader reader) {
            this.number = number;
            this.sequence = sequence;
            this.cursor = cursor;
            this.reader = reader;
        }
    }

    /** The next message. */
    record Item(Lane lane, long offset, Entry entry) {
        String id() {
            return lane.number + ":" + offset;
        }
    }

    final Mailbox mailbox;
    final List<Lane> lanes = new ArrayList<>();

    private final MessageBlobs blobs;
    private final @Nullable ConsumerOffsets group;
    private long fromMillis;
    private boolean ended;

    /** Where {@link #next} last looked for an entry. */
    private @Nullable Lane lastLane;

    private long lastOffset;

    /** With a group, it leaves out what that has finished. */
    BacklogScan(Store store, MessageBlobs blobs, Mailbox mailbox, @Nullable ConsumerOffsets group, Runnable onLoaded) {
        this.blobs = blobs;
        this.mailbox = mailbox;
        this.group = group;
        if (mailbox instanceof Queue queue) {
            queue.cursors()
                    .forEach(cursor -> lanes.add(new Lane(
                            cursor.lane(), cursor.sequence(), cursor, store.reader(cursor.sequence(), onLoaded))));
        } else {
            for (Sequence partition : mailbox.sequences()) {
                Lane lane = new Lane(lanes.size(), partition, null, store.reader(partition, onLoaded));
                lane.floor = group != null
                        ? group.finishedTo(lane.number)
                        : ((Topic) mailbox).spreadCopies().end(lane.number);
                lanes.add(lane);
            }
        }
    }

    void goToEnd() {
        lanes.forEach(lane -> lane.offset = lane.sequence.endOffset());
    }

    void goTo(long timeMillis) {
        fromMillis = timeMillis;
        lanes.forEach(lane -> lane.offset = UNKNOWN);
    }

    /** Goes to where {@link #position} was. A lane that it does not name is new, and starts at its beginning. */
    void goTo(String position) {
        for (String place : position.split(",", -1)) {
            Matcher parts = PLACE.matcher(place);
            if (!parts.matches()) {
                throw Refusal.precondition("'" + position + "' is no position; pass the one that the last page gave");
            }
            for (Lane lane : lanes) {
                if (lane.number == Integer.parseInt(parts.group(1))) {
                    lane.offset = Long.parseLong(parts.group(2));
                    lane.endOffset = parts.group(3) == null ? Long.MAX_VALUE : Long.parseLong(parts.group(3));
                }
            }
        }
    }

    /** Leaves out whatever arrives from now on or, if it was resumed, since the ends were first fixed. */
    void fixEnds(boolean resumed) {
        lanes.stream()
                .filter(lane -> lane.endOffset == Long.MAX_VALUE)
                .forEach(lane -> lane.endOffset = resumed ? 0 : lane.sequence.endOffset());
    }

    /** Call it only once {@link #next} has found a message or the end. */
    String position() {
        return lanes.isEmpty()
                ? "0:0"
                : lanes.stream()
                        .map(lane -> lane.number + ":" + Math.max(0, lane.offset)
                                + (lane.endOffset == Long.MAX_VALUE ? "" : "-" + lane.endOffset))
                        .collect(Collectors.joining(","));
    }

    /** Whether the last {@link #next} found nothing because there is no more, rather than for want of the disk. */
    boolean hasEnded() {
        return ended;
    }

    /** Returns the next message, and again the same until it is passed. */
    @Nullable
    Item next() throws IOException {
        if (mailbox.isDeleted()) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, mailbox.describe() + " has been deleted");
        }
        ended = false;
        boolean merges =
                mailbox instanceof Topic || mailbox instanceof Channel || mailbox instanceof UndeliverableStore;
        Item first = null;
        for (Lane lane : lanes) {
            lane.offset = lane.offset == UNKNOWN ? lane.reader.offsetAt(fromMillis) : lane.offset;
            if (lane.offset == UNKNOWN) {
                return null;
            }
        }
        for (int i = 0; i < lanes.size() && (first == null || merges); i++) {
            Lane lane = lanes.get(i);
            long offset = lane.cursor == null ? nextOf(lane) : lane.cursor.nextUnsettled(lane.offset);
            if (offset < Math.min(lane.endOffset, lane.sequence.endOffset())) {
                lastLane = lane;
                lastOffset = offset;
                Entry entry = lane.reader.entry(offset);
                if (entry == null) {
                    return null;
                }
                Item item = new Item(lane, offset, entry);
                first = first == null || isBefore(item, first) ? item : first;
            }
        }
        ended = first == null;
        return first;
    }

    /** Returns null while it is being loaded. */
    @Nullable
    Message read(Item item) throws IOException {
        SequenceReader.Item stored = item.lane.reader.item(item.offset, item.entry);
        Entry entry = mailbox instanceof UndeliverableStore ? UndeliverableStore.messageEntry(item.entry) : item.entry;
        return stored == null ? null : blobs.readToDeliver(entry, stored);
    }

    /** Returns the note of a message that has just been read, if it is in the undeliverable store. */
    @Nullable
    UndeliverableNote noteOf(Item item) throws IOException {
        SequenceReader.Item stored =
                mailbox instanceof UndeliverableStore ? item.lane.reader.item(item.offset, item.entry) : null;
        return stored == null ? null : UndeliverableNote.read(blobs.bodyOf(stored.blob()));
    }

    /** Leaves out the undeliverable messages of other reasons than the one that an address names, if it names one. */
    void keepTo(Address address) {
        if (mailbox instanceof UndeliverableStore) {
            lanes.removeIf(lane -> !UndeliverableStore.isMeantBy(address.name(), lane.number));
        }
    }

    /** Passes the page at which {@link #next} has met damage, and returns how many messages that was; or 0 if it cannot. */
    long passDamagedPage() {
        if (lastLane == null) {
            return 0;
        }
        long to = Math.min(
                lastLane.endOffset, lastLane.sequence.pageOf(lastOffset).endOffset());
        long count = 0;
        for (long offset = lastOffset; offset < to; count++) {
            offset = lastLane.cursor == null
                    ? lastLane.sequence.nextKept(offset + 1)
                    : lastLane.cursor.nextUnsettled(offset + 1);
        }
        lastLane.offset = to;
        return count;
    }

    void pass(Item item) {
        item.lane.offset = item.offset + 1;
    }

    private long nextOf(Lane partition) {
        long from = Math.max(partition.floor, partition.offset);
        return group == null ? partition.sequence.nextKept(from) : group.nextUnacknowledged(partition.number, from);
    }

    /** Times cannot tell on which side of a fence a message is: they tie, and the clock can be set back. */
    private boolean isBefore(Item one, Item other) {
        int byFences = mailbox instanceof Topic topic
                ? topic.fences().countBefore(one.lane.number, one.offset)
                        - topic.fences().countBefore(other.lane.number, other.offset)
                : 0;
        return byFences != 0 ? byFences < 0 : one.entry.timeMillis() < other.entry.timeMillis();
    }
}
