package dev.braidmq.engine.mailbox;

import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.util.List;

/**
 * Keeps the order of arrival readable across lanes, where {@code order-by} needs it: there, entries sort by their times and
 * then by their places in the log. That is nearly always so anyway. It is not after the clock has been set back, nor for a
 * message that was logged long before it arrives, and such an entry gets a later time.
 */
final class Arrivals {
    /** The highest address of a message that has been appended anywhere since the start, or -1. */
    private long newestAddress = -1;

    void appended(Entry entry) {
        newestAddress = Math.max(newestAddress, entry.blob().address());
    }

    /** Returns an entry as it is to be appended. */
    Entry inOrder(Mailbox mailbox, Entry entry) {
        Ordering ordering = mailbox.ordering();
        return ordering == null || ordering.orderBy() == null || !mailbox.mayHaveLanes()
                ? entry
                : mailbox.arrivingAt(millisAfter(mailbox.sequences(), entry), entry);
    }

    /** Returns the earliest time that puts an entry after all that some lanes have. */
    private long millisAfter(List<Sequence> lanes, Entry entry) {
        long millis = entry.timeMillis();
        for (int i = 0; i < lanes.size(); i++) {
            Sequence lane = lanes.get(i);
            if (lane.lastTimeMillis() >= millis) {
                Entry last = lane.tailEntry(lane.endOffset() - 1);
                long lastAddress = last != null ? last.blob().address() : newestAddress;
                boolean isLoggedLater =
                        lastAddress >= 0 && lastAddress <= entry.blob().address();
                millis = lane.lastTimeMillis() + (isLoggedLater ? 0 : 1);
            }
        }
        return millis;
    }
}
