package dev.braidmq.engine.recovery;

import dev.braidmq.engine.keyspace.state.KeySalvage;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.undeliverable.UndeliverableStore;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.store.Inspection;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import dev.braidmq.store.paged.UnreadablePageException;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Checks a stopped broker's data, says in its users' terms what is lost, and can copy the rest. */
public final class DataInspector {

    private static final int MAX_DAMAGE_LINES = 1000;

    /** Receives each finding as one line that is safe to print. */
    public interface Report {
        void line(String text);
    }

    private final Report report;
    private final Set<String> damageReported = new HashSet<>();
    private final Map<Long, OffsetSet> lostBySequence = new TreeMap<>();
    private final BrokerState state =
            new BrokerState(new Index((id, from, to) -> lostOf(id).add(from, to)));
    private final Formats formats = new Formats(state);
    private final Inspection inspection;
    private long damageLeftOut;
    private long lastSequenceId = -1;
    private long lastTimeMillis;
    private boolean timesGoBack;

    /** Reads and verifies everything, reporting as it goes. */
    public DataInspector(Disk disk, Report report) throws IOException {
        this.report = report;
        this.inspection = new Inspection(disk, state.destinations().index(), formats, new Findings());
        // The timers that turn out to be sound are counted again.
        state.delays().forgetCounts();
        inspection.verify();
        if (damageLeftOut > 0) {
            report.line("damage: " + damageLeftOut + " more findings are left out");
        }
        lostBySequence.forEach(this::reportLoss);
    }

    public boolean isSound() {
        return damageReported.isEmpty() && lostBySequence.isEmpty();
    }

    /** Returns what a start would warn of as it upgraded the data, so that it can be mended before it takes effect. */
    public List<String> upgradeWarnings() {
        return formats.upgradeWarnings();
    }

    /** Whether a time goes back in some queue or topic, as only those from format 1 may. That is no damage. */
    public boolean timesGoBack() {
        return timesGoBack;
    }

    /** Returns how many messages can be read, counting one for each queue, topic or timer that holds it. */
    public long soundMessages() {
        long count = 0;
        for (Mailbox mailbox : state.destinations().all(Mailbox.class)) {
            count += mailbox instanceof Topic topic ? topic.preparedCount() : 0;
            count += mailbox.allSequences().stream().mapToLong(Sequence::size).sum();
        }
        return count + state.delays().size();
    }

    /** Makes an empty disk a data folder with all that is sound. */
    public void copyTo(Disk disk) throws IOException {
        inspection.copyTo(disk);
    }

    private OffsetSet lostOf(long sequenceId) {
        return lostBySequence.computeIfAbsent(sequenceId, id -> new OffsetSet());
    }

    private void reportLoss(long sequenceId, OffsetSet offsets) {
        long lane = sequenceId & ((1 << Mailbox.LANE_BITS) - 1);
        String owner = "the delayed messages, or a queue since deleted";
        String what = " message";
        Destination holder = state.destinations().find(sequenceId >> Mailbox.LANE_BITS);
        if (holder instanceof Topic && lane >= Topic.PREPARED_LANE) {
            owner = holder.describe();
            what = lane == Topic.PREPARED_LANE ? " prepared message" : " indexed key";
        } else if (holder instanceof Queue && lane == Queue.DEAD_LETTER_LANE) {
            owner = holder.describe();
            what = " pending dead letter";
        } else if (holder instanceof Mailbox mailbox) {
            owner = mailbox.describe()
                    + (lane == 0 || mailbox instanceof Channel || mailbox instanceof UndeliverableStore
                            ? ""
                            : (mailbox instanceof Topic ? ", partition " : ", priority ") + lane);
        }
        String count = offsets.size() + what + (offsets.size() == 1 ? "" : "s");
        report.line(Text.printable("lost: " + count + " of " + owner + ", at offsets " + offsets));
    }

    private final class Findings implements Inspection.Findings {
        @Override
        public void damaged(DamageException damage) {
            String line = "damage: " + damage.getMessage();
            if (damageReported.size() == MAX_DAMAGE_LINES) {
                damageLeftOut++;
            } else if (damageReported.add(line)) {
                report.line(Text.printable(line));
            }
        }

        @Override
        public void lost(long sequenceId, OffsetSet offsets) {
            lostOf(sequenceId).addAll(offsets);
        }

        @Override
        public void lostPage(UnreadablePageException page) {
            report.line("lost: " + page.count() + " paged " + (page.count() == 1 ? "entry" : "entries")
                    + ", each a key or a part of one");
        }

        @Override
        public void verifyHeld(Inspection.SoundBlobs blobs) throws IOException {
            KeySalvage.run(state.keys().keyspace(), blobs, lost -> report.line(Text.printable("lost: " + lost)));
        }

        @Override
        public void sound(long sequenceId, Entry entry) {
            boolean isTimer = state.destinations().find(sequenceId >> Mailbox.LANE_BITS) == null;
            timesGoBack |= !isTimer && sequenceId == lastSequenceId && entry.timeMillis() < lastTimeMillis;
            lastSequenceId = sequenceId;
            lastTimeMillis = entry.timeMillis();
            if (isTimer) {
                state.delays().recount(entry);
            }
        }
    }
}
