package dev.braidmq.rocketmq.connection;

import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.partition.PartitionReader;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One caller's pulls that are waiting, and the readers that its next pulls will take up. */
public final class Pulls {
    /** A pull that waits for a message, or for room to answer. */
    public interface LongPoll {
        long heldBytes();

        void roomMade();

        /** Ends its wait for a message to arrive. */
        void hurry();

        void finish();
    }

    private static final int MAX_IDLE_READERS = 256;

    private final Caller caller;
    private final Set<LongPoll> waiting = new LinkedHashSet<>();

    /** The one used longest ago comes first. */
    private final Map<Offsets.Place, PartitionReader> idle = new LinkedHashMap<>();

    Pulls(Caller caller) {
        this.caller = caller;
    }

    /** Returns the reader of the pull before, which has read ahead, or else a new one. */
    public PartitionReader takeReader(Offsets.Place place) {
        PartitionReader reader = idle.remove(place);
        return reader != null && !reader.isStale()
                ? reader
                : caller.session.partitions().reader(place.topic(), place.partition(), place.group());
    }

    /** Notes that a pull waits, or rejects it if too many do. */
    public void park(LongPoll pull) {
        if (!waiting.contains(pull)) {
            caller.hold(pull.heldBytes());
            waiting.add(pull);
        }
    }

    public void finish(LongPoll pull) {
        if (waiting.remove(pull)) {
            caller.hold(-pull.heldBytes());
            caller.connection.workDone();
        }
    }

    /** Also keeps its reader for the next pull. */
    public void finish(LongPoll pull, Offsets.Place place, PartitionReader reader) {
        finish(pull);
        idle.put(place, reader);
        if (idle.size() > MAX_IDLE_READERS) {
            idle.remove(idle.keySet().iterator().next());
        }
    }

    void roomMade() {
        waiting.forEach(LongPoll::roomMade);
    }

    void hurry() {
        waiting.forEach(LongPoll::hurry);
    }

    boolean areWaiting() {
        return !waiting.isEmpty();
    }

    void close() {
        List.copyOf(waiting).forEach(LongPoll::finish);
        idle.clear();
    }
}
