package dev.braidmq.engine.backlog;

import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.CursorChanges;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.queue.QueueDispatcher;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes ready again what a queue or channel has finished since a time and still retains. It first adds up what that is,
 * with trimming held off, so that everything comes back in one batch and in its old order.
 *
 * <p>It brings back nothing that the queue would dead-letter at once, since that would report a success as a failure.
 */
final class Replay extends BacklogJob<Long> {

    private static final class Part {
        final Cursor cursor;
        final SequenceReader reader;

        @Nullable
        OffsetSet offsets;

        long countedTo;
        long bodyBytes;

        Part(Cursor cursor, SequenceReader reader) {
            this.cursor = cursor;
            this.reader = reader;
        }
    }

    private final Queue queue;
    private final QueueDispatcher dispatcher;
    private final long sinceMillis;
    private final List<Part> parts = new ArrayList<>();

    @SuppressWarnings("this-escape") // The callbacks run later.
    Replay(BacklogServices services, Queue queue, long sinceMillis) {
        super(services);
        this.dispatcher = QueueDispatcher.of(services.groups().dispatchers(), queue);
        this.queue = queue;
        this.sinceMillis = sinceMillis;
        queue.cursors().stream()
                .filter(cursor -> cursor.lane() != Channel.RETRY_LANE)
                .forEach(cursor -> parts.add(new Part(cursor, services.store().reader(cursor.sequence(), this::wake))));
    }

    @Override
    void acquire() {
        if (!dispatcher.retention().suspend()) {
            throw new Refusal(Refusal.Kind.LOCKED, queue.describe() + " is being replayed already");
        }
    }

    @Override
    void work() throws IOException {
        if (queue.isDeleted()) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, queue.describe() + " has been deleted");
        }
        services.progress().record();
        for (Part part : parts) {
            if (!count(part)) {
                return;
            }
        }
        long count = 0;
        long bodyBytes = 0;
        for (Part part : parts) {
            OffsetSet offsets = Objects.requireNonNull(part.offsets);
            offsets.removeAll(part.cursor.sequence().copyOfReleased());
            count += offsets.size();
            bodyBytes += part.bodyBytes;
        }
        requireRoom(count, bodyBytes);
        for (Part part : parts) {
            OffsetSet offsets = Objects.requireNonNull(part.offsets);
            if (!offsets.isEmpty()) {
                services.recorder().record(new CursorChanges.Rewound(part.cursor, offsets, part.bodyBytes));
            }
        }
        dispatcher.forgetKeys();
        dispatcher.messagesCameBack();
        finish(count);
    }

    @Override
    void release() {
        dispatcher.retention().resume();
    }

    private void requireRoom(long count, long bodyBytes) {
        if (count > 0 && queue.exceedsLimits(count, bodyBytes)) {
            throw Refusal.precondition("nothing was replayed, as " + count + " messages of " + bodyBytes
                    + " bytes would take " + queue.describe() + " over its length limit; choose a later time");
        }
        if (queue.settings().deliveryLimit() == 0) {
            throw Refusal.precondition("nothing was replayed, as the delivery-limit of " + queue.describe()
                    + " lets no message come back");
        }
    }

    /** Returns whether the part is ready. A channel keeps no count of bytes. */
    private boolean count(Part part) throws IOException {
        if (part.offsets == null) {
            long from = part.reader.offsetAt(sinceMillis);
            if (from < 0) {
                return false;
            }
            part.offsets = part.cursor.ownSettled();
            part.offsets.removeAll(OffsetSet.of(
                    0,
                    queue instanceof Channel channel
                            ? Math.max(from, channel.topic().spreadCopies().end(part.cursor.lane()))
                            : from));
            part.offsets.removeAll(OffsetSet.of(part.cursor.endOffset(), Long.MAX_VALUE));
        }
        while (!(queue instanceof Channel)) {
            long offset = part.offsets.nextPresent(part.countedTo);
            if (offset == Long.MAX_VALUE) {
                break;
            }
            Entry entry = part.reader.entry(offset);
            if (entry == null) {
                return false;
            }
            if (queue.expiryOf(entry) <= services.groups().clock().nowMillis()) {
                part.offsets.remove(offset);
            } else {
                part.bodyBytes += entry.bodyBytes();
            }
            part.countedTo = offset + 1;
            if (slice().isOverAfter(Slice.LOOK)) {
                postpone();
                return false;
            }
        }
        return true;
    }
}
