package dev.braidmq.engine.backlog;

import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.queue.returns.Filed;
import dev.braidmq.engine.queue.returns.Returns;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One page of a {@link Peek} at the messages that wait in their places in a queue or channel: lane by lane, in the order in
 * which they are due. Those that wait on timers follow, from {@link DelayedPeek}.
 */
final class DeferredPeek extends BacklogJob<Peek.Page> {
    /** The position at which these have ended, and the timers begin. */
    static final String END = "timers";

    private static final Pattern POSITION = Pattern.compile("r(\\d{1,5}):(\\d{1,18}):(\\d{1,18})");

    private final Queue queue;
    private final boolean timersFollow;
    private final Selector selector;
    private final Peek.DelayedViewer viewer;
    private final List<Cursor> cursors;

    private int at;
    private @Nullable SequenceReader reader;
    private Filed from = Filed.START;
    private long skipCount;

    @SuppressWarnings("this-escape") // The callbacks run later.
    DeferredPeek(
            BacklogServices services,
            Queue queue,
            boolean timersFollow,
            Peek.Start start,
            Selection selection,
            Peek.DelayedViewer viewer) {
        super(services);
        this.queue = queue;
        this.timersFollow = timersFollow;
        this.selector = new Selector(services.blobs(), selection, this::wake);
        this.viewer = viewer;
        this.skipCount = start.skipCount();
        this.cursors = queue.cursors().stream()
                .sorted(Comparator.comparingInt(Cursor::lane))
                .toList();
        Matcher place = POSITION.matcher(start.position() == null ? "" : start.position());
        if (place.matches()) {
            int lane = Integer.parseInt(place.group(1));
            at = (int) cursors.stream().filter(cursor -> cursor.lane() < lane).count();
            from = new Filed(Long.parseLong(place.group(2)), Long.parseLong(place.group(3)));
        }
    }

    /** Whether a peek at what waits for a queue begins among these messages. */
    static boolean begins(Queue queue, Peek.Start start) {
        if (start.atEnd() || start.timeMillis() != null) {
            return false;
        }
        return start.position() == null
                ? start.skipCount() < queue.deferredCount()
                : POSITION.matcher(start.position()).matches();
    }

    /** Returns where a peek that does not begin here begins among the timers. */
    static Peek.Start amongTimers(Queue queue, Peek.Start start) {
        return new Peek.Start(
                END.equals(start.position()) ? null : start.position(),
                start.atEnd(),
                start.timeMillis(),
                start.skipCount()
                        - (start.position() == null ? Math.min(start.skipCount(), queue.deferredCount()) : 0));
    }

    @Override
    void work() throws IOException {
        if (queue.isDeleted()) {
            throw Refusal.notFound(queue.describe() + " has been deleted");
        }
        for (; !slice().isOver(); slice().spend(Slice.DECISION)) {
            if (at == cursors.size()) {
                finish(new Peek.Page(END, !timersFollow, selector.looks));
                return;
            } else if (selector.hasLookedEnough()) {
                endPage();
                return;
            } else if (!step(cursors.get(at))) {
                return;
            }
        }
        postpone();
    }

    /** Returns whether to go on now. */
    private boolean step(Cursor cursor) throws IOException {
        Returns returns = cursor.returns();
        Filed next = returns == null ? null : returns.firstFiled(from);
        if (next == null) {
            at++;
            from = Filed.START;
            reader = null;
            return true;
        }
        if (cursor.isDeferred(next.offset()) && skipCount == 0) {
            return lookUnlessDamaged(cursor, next);
        }
        skipCount -= cursor.isDeferred(next.offset()) ? 1 : 0;
        from = next.following();
        return true;
    }

    /** A page ends before damage. One that starts at it fails, and says where to go on. */
    private boolean lookUnlessDamaged(Cursor cursor, Filed next) throws IOException {
        try {
            return look(cursor, next);
        } catch (DamageException e) {
            if (selector.looks > 0) {
                endPage();
                return false;
            }
            from = next.following();
            throw new IOException(e.getMessage() + "; what follows starts at position " + position(), e);
        }
    }

    private boolean look(Cursor cursor, Filed next) throws IOException {
        if (reader == null) {
            reader = services.store().reader(cursor.sequence(), this::wake);
        }
        Entry entry = reader.entry(next.offset());
        if (entry == null) {
            return false;
        }
        String id = cursor.lane() + ":" + next.offset();
        Message match = null;
        if (selector.admits(id)) {
            SequenceReader.Item item = reader.item(next.offset(), entry);
            if (item == null) {
                return false;
            }
            Message message = services.blobs().readToDeliver(entry, item);
            Selector.Verdict verdict = selector.judge(message);
            match = verdict == Selector.Verdict.MATCH ? selector.bodies.inflated(message) : null;
            if (match == null && verdict != Selector.Verdict.NO_MATCH) {
                return false;
            }
        }
        from = next.following();
        selector.looked(Math.max(entry.bodyBytes(), match == null ? 0 : match.bodyBytes()), slice());
        boolean goesOn = match == null
                || viewer.view(
                        new Delivery(match, QueueEntries.firstMillis(entry), true, 0, true, null, 0),
                        id,
                        next.dueMillis());
        if (!goesOn) {
            endPage();
        }
        return goesOn;
    }

    private void endPage() {
        finish(new Peek.Page(position(), false, selector.looks));
    }

    private String position() {
        return "r" + cursors.get(at).lane() + ":" + from.dueMillis() + ":" + from.offset();
    }
}
