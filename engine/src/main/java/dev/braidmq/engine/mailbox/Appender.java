package dev.braidmq.engine.mailbox;

import dev.braidmq.engine.mailbox.MailboxChanges.Place;
import dev.braidmq.engine.message.Dialects;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.store.index.Entry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one way into a queue, channel or topic. Publishes, links, delays, retries, dead letters and redrives all end
 * here, so each is stamped, indexed, counted and offered to consumers alike. The message is in the log already, and
 * whoever calls has made sure that there is room.
 */
public final class Appender {
    /** Hears that a lane has a new message. */
    public interface Listener {
        void arrived(Mailbox mailbox, int lane);
    }

    private final Recorder recorder;
    private final EngineClock clock;
    private final Dialects dialects;
    private final Statistics statistics;
    private final MemoryBudget budget;
    private final Listener listener;
    private final Arrivals arrivals = new Arrivals();

    public Appender(
            Recorder recorder,
            EngineClock clock,
            Dialects dialects,
            Statistics statistics,
            MemoryBudget budget,
            Listener listener) {
        this.recorder = recorder;
        this.clock = clock;
        this.dialects = dialects;
        this.statistics = statistics;
        this.budget = budget;
        this.listener = listener;
    }

    /**
     * Appends a message to some mailboxes, each in the lane that it picks. Those that keep the same entry share a
     * record.
     */
    public void append(List<Mailbox> mailboxes, Entry logged, Envelope envelope) {
        List<Place> places = new ArrayList<>(mailboxes.size());
        Entry shared = null;
        for (int i = 0; i < mailboxes.size(); i++) {
            Mailbox mailbox = mailboxes.get(i);
            Entry entry = arrivals.inOrder(mailbox, mailbox.entryFor(logged, envelope, clock.nowMillis()));
            if (shared != null && !shared.isSameAs(entry)) {
                record(shared, places, envelope);
                places = new ArrayList<>();
            }
            shared = entry;
            places.add(endOf(mailbox, laneFor(mailbox, envelope, places.size())));
        }
        if (shared != null) {
            record(shared, places, envelope);
        }
    }
    /** Appends a message to a lane of the sender's choice. */
    public void append(Mailbox mailbox, int lane, Entry logged, Envelope envelope) {
        record(
                arrivals.inOrder(mailbox, mailbox.entryFor(logged, envelope, clock.nowMillis())),
                List.of(endOf(mailbox, lane)),
                envelope);
    }
    /**
     * Appends an entry that the caller has stamped, to a queue or channel. So a retry keeps its deadline and its count
     * of returns. It joins the lane now, and remembers when it first arrived.
     */
    public void appendStamped(Mailbox queue, int lane, Entry entry) {
        record(
                arrivals.inOrder(queue, QueueEntries.notBefore(clock.nowMillis(), entry)),
                List.of(endOf(queue, lane)),
                null);
    }

    /** Returns the lane that a message takes. A full budget turns no message away, but opens no lane that has a price. */
    public int laneFor(Mailbox mailbox, Envelope envelope) {
        return laneFor(mailbox, envelope, 0);
    }

    /** Each of the places that are yet to be recorded may open a lane too. */
    private int laneFor(Mailbox mailbox, Envelope envelope, int unrecorded) {
        int lane = mailbox.laneFor(envelope);
        int price = mailbox.priceOfUsing(lane);
        return price == 0 || budget.hasReserve((unrecorded + 1L) * price) ? lane : mailbox.laneInPlaceOf(lane);
    }

    private static Place endOf(Mailbox mailbox, int lane) {
        return new Place(mailbox, lane, mailbox.endOffset(lane));
    }

    private void record(Entry entry, List<Place> places, @Nullable Envelope envelope) {
        recorder.record(new MailboxChanges.Appended(entry, places));
        arrivals.appended(entry);
        for (int i = 0; i < places.size(); i++) {
            Place place = places.get(i);
            Mailbox mailbox = place.mailbox();
            Change keys = envelope == null
                    ? null
                    : mailbox.indexKeys(place.lane(), place.offset(), clock.nowMillis(), envelope, dialects);
            if (keys != null) {
                recorder.record(keys);
            }
            statistics.count(mailbox, Traffic.Event.PUBLISHED, 1);
            listener.arrived(mailbox, place.lane());
        }
    }
}
