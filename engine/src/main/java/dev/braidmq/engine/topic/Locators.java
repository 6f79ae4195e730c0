package dev.braidmq.engine.topic;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.index.Sequence;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Names each message of a topic by 64 bits, for clients that refer to messages. A locator leads through the message's
 * sequence, so it finds only what is still kept, and nobody can name an address in the log.
 *
 * <pre>
 * bits 40 to 62  the serial of the lane, given when first needed; 0 names nothing
 * bits 0 to 39   the low bits of the offset
 * </pre>
 */
@Durable
public final class Locators {

    private static final int OFFSET_BITS = 40;
    private static final long OFFSET_MASK = (1L << OFFSET_BITS) - 1;
    private static final int MAX_SERIAL = (1 << 23) - 1;

    /** A partition, or a topic's prepared messages. */
    public record Lane(Topic topic, int lane, Sequence sequence) {
        /** Returns the newest offset that ends in a locator's low bits, or -1 if it is not kept. */
        public long keptOffset(long locator) {
            long last = sequence.endOffset() - 1;
            long offset = last - ((last - locator) & OFFSET_MASK);
            return offset >= 0 && sequence.nextKept(offset) == offset ? offset : -1;
        }
    }

    private int lastSerial;

    private final Map<Integer, Lane> lanes = new TreeMap<>();

    /** By sequence id. */
    private final Map<Long, Integer> serials = new HashMap<>();

    static long of(int serial, long offset) {
        return (long) serial << OFFSET_BITS | (offset & OFFSET_MASK);
    }

    /** Returns the locator of the message that is so many places behind another. */
    public static long after(long locator, int places) {
        return of((int) (locator >>> OFFSET_BITS), locator + places);
    }

    @Nullable
    Lane find(long locator) {
        return lanes.get((int) (locator >>> OFFSET_BITS));
    }

    @Applies
    void add(int serial, Lane lane) {
        lanes.put(serial, lane);
        serials.put(lane.sequence.id(), serial);
        lastSerial = serial;
    }

    void snapshot(List<Change> changes) {
        lanes.forEach((serial, lane) -> changes.add(new LookupChanges.Numbered(this, lane.topic, lane.lane, serial)));
        changes.add(new LookupChanges.SerialsUsed(this, lastSerial));
    }
    /** Returns a lane's serial, unless it has yet to be given one. */
    @Nullable
    Integer serialOf(Topic topic, int lane) {
        return serials.get(topic.sequenceId(lane));
    }

    int nextFreeSerial() {
        int next = lastSerial;
        do {
            next = next % MAX_SERIAL + 1;
        } while (lanes.containsKey(next));
        return next;
    }

    @Applies
    void setLastSerial(int serial) {
        lastSerial = serial;
    }

    @Applies
    void remove(Topic topic) {
        IntStream.concat(IntStream.range(0, topic.partitionCount()), IntStream.of(Topic.PREPARED_LANE))
                .mapToObj(lane -> serials.remove(topic.sequenceId(lane)))
                .filter(Objects::nonNull)
                .forEach(lanes::remove);
    }
}
