package dev.braidmq.engine.catalog;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Page;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says how old a message is without waiting for the disk. Where its index page has left memory the answer is a lower
 * bound, and the page is looked up, one at a time, so that the next answer is exact.
 */
public final class Ages extends Task {

    private static final Logger LOG = LoggerFactory.getLogger(Ages.class);
    private static final int MAX_WANTED = 1024;
    private static final int MAX_KNOWN = 1 << 15;

    private record Place(long sequenceId, long offset) {}

    private final DestinationTable destinations;
    private final Executor engineThread;
    private final Map<Place, Long> known = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<Place, Sequence> wanted = new LinkedHashMap<>();
    private final List<Runnable> waiting = new ArrayList<>();
    private @Nullable SequenceReader reader;
    private long estimates;

    public Ages(Scheduler scheduler, DestinationTable destinations, Executor engineThread) {
        super(scheduler);
        this.destinations = destinations;
        this.engineThread = engineThread;
    }

    /** Returns the age of the first kept message at or after an offset, or 0 if there is none. */
    long ageMillis(Sequence sequence, long from) {
        long offset = sequence.nextKept(from);
        return offset >= sequence.endOffset() ? 0 : Math.max(0, nowMillis() - timeMillis(sequence, offset));
    }

    /** Returns how many answers have been only a bound. */
    long estimates() {
        return estimates;
    }

    /** Runs a task, outside any task, once all that is wanted has been looked up. */
    void afterLookups(Runnable task) {
        waiting.add(task);
        wake();
    }

    @Override
    protected void run() {
        while (!wanted.isEmpty()) {
            Map.Entry<Place, Sequence> first = wanted.entrySet().iterator().next();
            if (!lookUp(first.getKey(), first.getValue())) {
                return;
            }
            wanted.remove(first.getKey());
            reader = null;
        }
        waiting.forEach(engineThread::execute);
        waiting.clear();
    }

    private long timeMillis(Sequence sequence, long offset) {
        Page page = sequence.pageOf(offset);
        if (page instanceof Page.Resident resident) {
            return QueueEntries.firstMillis(resident.entry(offset));
        }
        Place place = new Place(sequence.id(), offset);
        Long exact = known.get(place);
        if (exact != null) {
            return exact;
        }
        estimates++;
        if (wanted.size() < MAX_WANTED) {
            wanted.put(place, sequence);
            wake();
        }
        return page.lastTimeMillis();
    }

    /** Returns false if it must wait for the disk. */
    private boolean lookUp(Place place, Sequence sequence) {
        Mailbox owner =
                destinations.find(place.sequenceId >>> Mailbox.LANE_BITS) instanceof Mailbox found ? found : null;
        if (owner == null || sequence.nextKept(place.offset) != place.offset) {
            return true;
        }
        if (reader == null) {
            reader = newReader(sequence);
        }
        try {
            Entry entry = reader.entry(place.offset);
            if (entry == null) {
                return false;
            }
            known.put(place, QueueEntries.firstMillis(entry));
            if (known.size() > MAX_KNOWN) {
                known.remove(known.keySet().iterator().next());
            }
        } catch (IOException e) {
            // The store has reported it, and the bound will have to do.
            LOG.debug("Cannot read the age of a message", e);
        }
        return true;
    }
}
