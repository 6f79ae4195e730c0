package dev.braidmq.engine.queue.returns;

import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.paged.PagedMap;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The unsettled messages of a lane that have come back. Those that are <em>deferred</em> keep their places, but are not ready
 * until they are due.
 *
 * <p>Which messages they are is kept here, in a bit each at most. Their counts and times are in the paged map. If some of
 * those are lost, a count starts again, and all the lane's deferred messages are woken with the first.
 */
@Durable
public final class Returns {
    /** All of it that is not in the paged map. */
    public record Image(OffsetSet counted, OffsetSet deferred, long deferredBytes, long nextDueMillis) {}

    private final ReturnPages pages;
    private final OffsetSet counted = new OffsetSet();
    private final OffsetSet deferred = new OffsetSet();

    private long deferredBytes;

    /** None is due before this. */
    private long nextDueMillis = Durations.NEVER;

    public Returns(PagedMap map, long sequenceId) {
        this.pages = new ReturnPages(map, sequenceId);
    }

    public boolean isEmpty() {
        return counted.isEmpty() && deferred.isEmpty();
    }

    /** Returns what has been recorded of a message, if anything. */
    public @Nullable ReturnCount countOf(long offset) {
        return counted.contains(offset) ? pages.count(offset) : null;
    }

    public Amendment amendmentOf(long offset) {
        return counted.contains(offset) ? pages.amendment(offset) : Amendment.NONE;
    }

    public boolean isDeferred(long offset) {
        return deferred.contains(offset);
    }

    public long deferredCount() {
        return deferred.size();
    }

    public long deferredBytes() {
        return deferredBytes;
    }

    public OffsetSet copyOfDeferred() {
        return deferred.copy();
    }

    public long nextDueMillis() {
        return nextDueMillis;
    }

    /** Returns the first messages that are due, looking at so many at most. */
    public Due due(long nowMillis, int maxCount) {
        Due due = pages.due(deferred, nowMillis, maxCount);
        return due == null || due.offsets().size() == deferred.size() ? all() : due;
    }

    /** Returns all the deferred messages, as if they were due. */
    public Due all() {
        return new Due(deferred.copy(), deferredBytes, Durations.NEVER, 0);
    }

    /** Returns one deferred message, as if it were due. */
    public Due one(long offset, int bodyBytes) {
        return deferred.size() == 1 ? all() : new Due(OffsetSet.of(offset, offset + 1), bodyBytes, nextDueMillis, 0);
    }

    /** Returns the first message at or after a place. It may be one that was removed while it waited. */
    public @Nullable Filed firstFiled(Filed from) throws IOException {
        return pages.firstFiled(from);
    }

    public Image image() {
        return new Image(counted.copy(), deferred.copy(), deferredBytes, nextDueMillis);
    }

    @Applies
    public void restore(Image image) {
        counted.addAll(image.counted());
        deferred.addAll(image.deferred());
        deferredBytes = image.deferredBytes();
        nextDueMillis = image.nextDueMillis();
    }

    @Applies
    public void count(long offset, ReturnCount count) {
        counted.add(offset);
        pages.putCount(offset, count);
    }

    @Applies
    public void amend(long offset, ReturnCount count, Amendment amendment) {
        counted.add(offset);
        pages.putAmended(offset, count, amendment);
    }

    /** One is deferred twice only when salvaging a log that has lost the record in between. */
    @Applies
    public void defer(long offset, int bodyBytes, long dueMillis) {
        if (!deferred.contains(offset)) {
            deferred.add(offset);
            deferredBytes += bodyBytes;
            nextDueMillis = Math.min(nextDueMillis, dueMillis);
            pages.putDue(dueMillis, offset, bodyBytes);
        }
    }

    @Applies
    public void wake(Due due) {
        long expectedCount = deferred.size() - due.offsets().size();
        deferred.removeAll(due.offsets());
        // After salvage the sums may not add up, and then no message is left waiting on them.
        if (deferred.isEmpty() || deferred.size() != expectedCount || due.nextMillis() == Durations.NEVER) {
            endDeferrals();
            return;
        }
        deferredBytes -= due.bodyBytes();
        nextDueMillis = due.nextMillis();
        pages.removeDueBefore(due.nextMillis(), due.nextOffset());
    }

    /** Forgets messages that are settled. Only a channel, which counts no bytes, settles some of the deferred and not all. */
    @Applies
    public void forget(OffsetSet offsets) {
        for (long at = counted.nextPresent(offsets.nextPresent(0)); at != Long.MAX_VALUE; ) {
            long end = offsets.nextAbsent(at);
            if (end > at) {
                pages.removeCounts(at, end);
            }
            at = counted.nextPresent(offsets.nextPresent(end));
        }
        counted.removeAll(offsets);
        if (!deferred.isEmpty()) {
            deferred.removeAll(offsets);
            if (deferred.isEmpty()) {
                endDeferrals();
            }
        }
    }

    /** Forgets messages that may have been lost to salvage. If any was deferred its size is unknown, so the others are woken. */
    @Applies
    public void reconcile(OffsetSet gone) {
        long before = deferred.size();
        forget(gone);
        if (deferred.size() < before) {
            endDeferrals();
        }
    }

    /** Forgets all, as the lane has been deleted. */
    @Applies
    public void clear() {
        forget(OffsetSet.of(0, Math.max(counted.end(), deferred.end())));
    }

    @Applies
    private void endDeferrals() {
        deferred.removeAll(deferred.copy());
        deferredBytes = 0;
        nextDueMillis = Durations.NEVER;
        pages.removeDueBefore(Durations.NEVER, 0);
    }
}
