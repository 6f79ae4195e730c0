package dev.braidmq.engine.undeliverable;

import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;

/**
 * A vhost's messages that could not be delivered, although nobody asked to drop them. It is a queue that no client can
 * name, with a lane for each {@link UndeliverableReason}. It is made when it is first needed.
 *
 * <p>Its size limit covers envelopes too. So an entry's size is all the space that the message takes, and its tag is the
 * size of the body.
 */
@Durable
public final class UndeliverableStore extends Queue {

    UndeliverableStore(long id, Vhost vhost, Index index) {
        super(id, vhost, "", QueueSpec.PLAIN, index);
    }

    /** Whether a lane is among those of a reason's label, or of {@link Address#ANY_REASON}. */
    public static boolean isMeantBy(String label, int lane) {
        return label.equals(Address.ANY_REASON)
                || UndeliverableReason.labelled(label).lane() == lane;
    }

    /** Returns the entry that it keeps for a logged message. */
    static Entry entryFor(Entry logged, Message message, long nowMillis) {
        long sizeBytes = (long) Entry.BYTES + logged.blob().sizeBytes();
        for (int i = 0; i < message.parts().size(); i++) {
            sizeBytes += message.parts().get(i).sizeBytes();
        }
        return new Entry(logged.blob(), true, Math.toIntExact(sizeBytes), nowMillis, 0, logged.bodyBytes());
    }

    /** Returns the entry by which the message of a kept one is read. */
    public static Entry messageEntry(Entry kept) {
        return new Entry(kept.blob(), true, (int) kept.tag(), kept.timeMillis(), 0, 0);
    }

    /** It leaves the tag alone, where a queue may note the time of the first arrival. */
    @Applies
    @Override
    protected void append(int lane, long offset, Entry entry) {
        openCursor(lane).append(offset, entry);
    }

    @Override
    public String describe() {
        return "the undeliverable store of vhost '" + vhost().name() + "'";
    }

    @Override
    public boolean isNamed() {
        return false;
    }
    /** The broker's settings govern it. */
    @Override
    public EffectiveSettings settingsUnder(PolicyLookup policies) {
        return EffectiveSettings.NONE;
    }
}
