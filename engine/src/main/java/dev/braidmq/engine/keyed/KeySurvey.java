package dev.braidmq.engine.keyed;

import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.CursorProgress;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.PendingRead;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Reads a queue's messages for a {@link KeyReport}, in slices. It asks no picker, so it answers the same with or without
 * consumers. Of a large backlog it reads the oldest messages, among which the blocked ones gather, and a sample of the rest.
 */
public final class KeySurvey implements PendingRead.Step<KeyReport> {
    private static final int MAX_EXACT = 10_000;
    private static final int OLDEST = 1000;
    private static final int SAMPLE = 1000;
    private static final long MAX_EXACT_BYTES = 64 << 20;

    /** The most offsets that are tried for a sample. */
    private static final int MAX_DRAWS = 1 << 20;

    private static final int MAX_NAMED = 10;

    /** What is known of one key. */
    private static final class Tally {
        long ready;
        int seenCount;
        long oldestMillis = Long.MAX_VALUE;
        long out;
        long heldSinceMillis = Long.MAX_VALUE;
    }

    /** The passes over a lane. */
    private enum Pass {
        HELD,
        OLDEST,
        SAMPLE
    }

    private final Queue queue;
    private final Ordering ordering;
    private final MessageBlobs blobs;
    private final CursorProgress progress;
    private final ArrayDeque<Cursor> lanes;
    private final long readyCount;
    private final int laneCount;
    private final Map<Key, Tally> byOrder = new HashMap<>();
    private final Map<Key, Tally> byFairness = new HashMap<>();

    /** It keeps a sample from falling in step with keys that take turns. The same backlog gets the same answer. */
    private final SplittableRandom random = new SplittableRandom(0);

    private @Nullable KeyReader keys;
    private boolean isEstimate;
    private long bytesRead;

    // Where it is in the first of the lanes.
    private @Nullable SequenceReader reader;
    private Pass pass = Pass.HELD;
    private long offset;
    private long endOffset = -1;
    private long readCount;
    private long stratumEnd;
    private long stratumWidth = 1;

    public KeySurvey(Queue queue, MessageBlobs blobs, CursorProgress progress) {
        Ordering given = queue.ordering();
        if (given == null) {
            throw Refusal.precondition(queue.describe() + " has no keys; give it order-by or fair-by");
        }
        this.queue = queue;
        this.ordering = given;
        this.blobs = blobs;
        this.progress = progress;
        this.lanes = new ArrayDeque<>(queue.cursors());
        this.laneCount = lanes.size();
        this.readyCount = queue.messageCount();
    }

    @Override
    public @Nullable KeyReport attempt(Task task) throws IOException {
        if (queue.isDeleted()) {
            throw Refusal.notFound("no " + queue.describe());
        }
        for (Slice slice = task.newSlice(); !lanes.isEmpty(); ) {
            if (slice.isOverAfter(Slice.LOOK)) {
                task.postpone();
                return null;
            }
            if (!step(lanes.element(), task, slice)) {
                return null;
            }
        }
        return new KeyReport(largest(byOrder), largest(byFairness), oldestBlocked(), isEstimate);
    }

    /** Returns false if it must wait for the disk. */
    private boolean step(Cursor cursor, Task task, Slice slice) throws IOException {
        endOffset = endOffset < 0 ? cursor.endOffset() : endOffset;
        return switch (pass) {
            case HELD -> stepHeld(cursor, task, slice);
            case OLDEST -> stepOldest(cursor, task, slice);
            case SAMPLE -> stepSample(cursor, task, slice);
        };
    }

    private boolean stepHeld(Cursor cursor, Task task, Slice slice) throws IOException {
        offset = cursor.nextUnsettled(offset);
        boolean isAtEnd = offset >= Math.min(endOffset, cursor.takenEnd());
        if (isAtEnd || readCount >= Math.max(1, MAX_EXACT / laneCount) || bytesRead > MAX_EXACT_BYTES / 2) {
            isEstimate |= !isAtEnd;
            begin(Pass.OLDEST, 0);
        } else if (!cursor.isTaken(offset)) {
            offset = cursor.nextTaken(offset);
        } else if (progress.isSettled(cursor, offset) || read(cursor, task, slice)) {
            offset++;
        } else {
            return false;
        }
        return true;
    }

    private boolean stepOldest(Cursor cursor, Task task, Slice slice) throws IOException {
        offset = cursor.nextReady(offset);
        long most = readyCount <= MAX_EXACT ? MAX_EXACT : Math.max(1, OLDEST / laneCount);
        if (offset >= endOffset) {
            nextLane();
        } else if (readCount >= most || bytesRead > MAX_EXACT_BYTES) {
            isEstimate = true;
            long span = endOffset - offset;
            // Large messages get a smaller sample. An offset that is drawn is ready as often as the lane's are.
            long affordable = MAX_EXACT_BYTES
                    * cursor.sequence().size()
                    / Math.max(1, cursor.sequence().bodyBytes());
            double draws = (double) Math.min(SAMPLE, Math.max(MAX_NAMED, affordable)) * span / Math.max(1, readyCount);
            stratumWidth = Math.max(1, (long) (span / Math.max(1, Math.min(draws, (double) MAX_DRAWS / laneCount))));
            stratumEnd = offset;
            begin(Pass.SAMPLE, draw());
        } else if (read(cursor, task, slice)) {
            offset++;
        } else {
            return false;
        }
        return true;
    }

    private boolean stepSample(Cursor cursor, Task task, Slice slice) throws IOException {
        if (offset >= endOffset) {
            nextLane();
        } else if (cursor.isTaken(offset) || read(cursor, task, slice)) {
            offset = draw();
        } else {
            return false;
        }
        return true;
    }

    private long draw() {
        stratumEnd += stratumWidth;
        return stratumEnd - 1 - random.nextLong(stratumWidth);
    }

    private void begin(Pass next, long from) {
        pass = next;
        offset = from;
        readCount = 0;
        reader = null;
    }

    private void nextLane() {
        lanes.remove();
        endOffset = -1;
        stratumWidth = 1;
        begin(Pass.HELD, 0);
    }

    /** Counts the message at the offset, unless it is damaged. Returns false if it must wait for the disk. */
    private boolean read(Cursor cursor, Task task, Slice slice) throws IOException {
        keys = keys != null ? keys : new KeyReader(blobs, ordering, task);
        reader = reader != null ? reader : task.newReader(cursor.sequence());
        try {
            Entry entry = reader.entry(offset);
            KeyReader.Keys found = entry == null ? null : keys.read(reader, offset, entry);
            if (entry == null || found == null) {
                return false;
            }
            slice.spend(Slice.DECISION + found.steps());
            bytesRead += entry.bodyBytes();
            if (!found.order().isNone()) {
                count(byOrder, found.order(), cursor, entry, true);
            }
            if (ordering.fairBy() != null) {
                count(byFairness, found.fair(), cursor, entry, false);
            }
        } catch (DamageException reported) {
            isEstimate = true;
        }
        readCount++;
        // A reader that is kept would read ahead what the sample jumps over.
        reader = pass == Pass.OLDEST ? reader : null;
        return true;
    }

    private void count(Map<Key, Tally> tallies, Key key, Cursor cursor, Entry entry, boolean isHeldByRetries) {
        Tally tally = tallies.computeIfAbsent(key, absent -> new Tally());
        long millis = QueueEntries.firstMillis(entry);
        if (pass != Pass.HELD) {
            tally.ready += stratumWidth;
            tally.seenCount++;
            tally.oldestMillis = Math.min(tally.oldestMillis, millis);
        } else if (isHeldByRetries || !cursor.isDeferred(offset)) {
            tally.out += cursor.isDeferred(offset) ? 0 : 1;
            tally.heldSinceMillis = Math.min(tally.heldSinceMillis, millis);
        }
    }

    private static List<KeyReport.KeyStatus> largest(Map<Key, Tally> tallies) {
        return tallies.entrySet().stream()
                .filter(one -> one.getValue().seenCount > 0)
                .sorted(Comparator.<Map.Entry<Key, Tally>>comparingLong(one -> -readyOf(one.getValue()))
                        .thenComparing(Map.Entry::getKey))
                .limit(MAX_NAMED)
                .map(one -> statusOf(one.getKey(), one.getValue()))
                .toList();
    }

    private KeyReport.@Nullable Blocked oldestBlocked() {
        List<KeyReport.Blocked> blocked = new ArrayList<>();
        byOrder.forEach((key, tally) -> {
            if (tally.seenCount > 0 && (tally.out > 0 || tally.heldSinceMillis <= tally.oldestMillis)) {
                KeyReport.Reason reason = tally.out > 0 ? KeyReport.Reason.UNACKNOWLEDGED : KeyReport.Reason.RETRY;
                blocked.add(new KeyReport.Blocked(statusOf(key, tally), reason, tally.heldSinceMillis));
            }
        });
        byFairness.forEach((key, tally) -> {
            if (tally.seenCount > 0 && tally.out >= ordering.fairMaxInFlight()) {
                blocked.add(new KeyReport.Blocked(
                        statusOf(key, tally), KeyReport.Reason.IN_FLIGHT_LIMIT, tally.heldSinceMillis));
            }
        });
        return blocked.stream()
                .min(Comparator.comparingLong(KeyReport.Blocked::sinceMillis)
                        .thenComparingLong(one -> -one.status().ready()))
                .orElse(null);
    }

    /** A key that was met once in a sample is known to have only that message. */
    private static long readyOf(Tally tally) {
        return tally.seenCount == 1 ? 1 : tally.ready;
    }

    private static KeyReport.KeyStatus statusOf(Key key, Tally tally) {
        return new KeyReport.KeyStatus(
                key.isNone() ? null : key.toString(), readyOf(tally), tally.out, tally.oldestMillis);
    }
}
