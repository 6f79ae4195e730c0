package dev.braidmq.engine.dedup;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.CursorProgress;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.settings.Deduplication;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Looks keys up in a mailbox's generations, and adds them to the newest.
 *
 * <p>No key is ever removed by itself. One in a window is judged by its age. One that holds while its message is queued is judged
 * by the queue's cursor, so every way out of a queue frees it without knowing of it.
 */
final class SeenKeys {
    /** It bounds the lookups for one message. The newest generation goes on growing while there are so many. */
    private static final int MAX_GENERATIONS = 4;

    private static final long MIN_SPAN_MILLIS = 1000;

    /** So many keys of messages that have left are not worth a sweep. */
    private static final int MIN_STALE_KEYS = 1024;

    /**
     * What is known of a key.
     *
     * @param last its newest sighting, if there is one
     * @param in the generation that has that
     * @param number its number there
     */
    record Lookup(
            Digest digest,
            @Nullable Sighting last,
            @Nullable Generation in,
            int number) {}

    private final Recorder recorder;
    private final DedupTable table;
    private final CursorProgress progress;
    private final RandomGenerator random;
    final WindowClock clock;

    SeenKeys(Recorder recorder, DedupTable table, CursorProgress progress, RandomGenerator random, WindowClock clock) {
        this.recorder = recorder;
        this.table = table;
        this.progress = progress;
        this.random = random;
        this.clock = clock;
    }

    /** Finds a key. Older generations whose sightings are all from before a time are passed over. */
    Lookup find(Mailbox mailbox, Rule rule, Digest digest, long sinceMillis) {
        List<Generation> generations = table.of(mailbox, rule);
        for (int i = 0; i < generations.size(); i++) {
            Generation generation = generations.get(i);
            GenerationPages.Found found =
                    i == 0 || generation.latestMillis() >= sinceMillis ? generation.pages.find(digest) : null;
            if (found != null) {
                return new Lookup(digest, found.sighting(), generation, found.number());
            }
        }
        return new Lookup(digest, null, null, GenerationPages.NONE);
    }

    /** Remembers a key that has just been looked up. */
    void remember(Generation newest, Lookup lookup, long millis, StoredCopy copy) {
        Sighting sighting = new Sighting(lookup.digest, Math.max(0, Math.min(millis, Sighting.MAX_MILLIS)), copy);
        int replaced = newest.equals(lookup.in) ? lookup.number : GenerationPages.NONE;
        recorder.record(new DedupChanges.Remembered(newest, newest.count(), sighting, replaced));
    }

    void forget(Mailbox mailbox, Rule rule) {
        for (Generation generation : table.of(mailbox, rule)) {
            recorder.record(new DedupChanges.Dropped(table, generation));
        }
    }

    /** Returns the generation that takes a mailbox's next key, opening one if it is time for that. */
    Generation newest(Mailbox mailbox, Rule rule) {
        List<Generation> generations = table.of(mailbox, rule);
        if (!generations.isEmpty() && !needsSuccessor(generations)) {
            return generations.get(0);
        }
        Generation opened = new Generation(table.nextId(), mailbox, rule, random.nextLong() >>> 1, clock.nowMillis());
        recorder.record(new DedupChanges.Opened(table, opened, 0, 0));
        return opened;
    }

    /** Whether a message is still in its queue, be it ready or not. */
    boolean isQueued(Queue queue, StoredCopy copy) {
        return !copy.delayed()
                && copy.offset() < queue.endOffset(copy.lane())
                && !progress.isSettled(queue.cursor(copy.lane()), copy.offset());
    }

    /** Returns how many messages a queue has, with any finished ones that it retains. */
    static long sizeOf(Queue queue) {
        long count = 0;
        for (Cursor cursor : queue.cursors()) {
            count += cursor.sequence().size();
        }
        return count;
    }

    static long windowMillisOf(Mailbox mailbox) {
        Deduplication settings = mailbox.deduplication();
        return settings == null ? 0 : settings.windowMillis();
    }

    private boolean needsSuccessor(List<Generation> generations) {
        Generation newest = generations.get(0);
        if (newest.isWornOut()) {
            return generations.size() < MAX_GENERATIONS || newest.count() == Integer.MAX_VALUE;
        }
        if (newest.rule == Rule.WHILE_QUEUED) {
            return generations.size() == 1 && newest.count() > 2 * sizeOf((Queue) newest.mailbox) + MIN_STALE_KEYS;
        }
        return generations.size() < MAX_GENERATIONS
                && clock.nowMillis() - newest.openedMillis >= Math.max(MIN_SPAN_MILLIS, windowMillisOf(newest.mailbox));
    }
}
