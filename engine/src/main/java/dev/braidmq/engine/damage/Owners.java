package dev.braidmq.engine.damage;

import dev.braidmq.engine.keyspace.DamagedValues;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.queue.QueueDispatcher;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.undeliverable.UndeliverableStore;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import org.jspecify.annotations.Nullable;

/** Says whose a {@link Holder} is, and has that one's readers try again. */
final class Owners {
    /** @param vhost null for a page of timers */
    record Owner(DamageView.Kind kind, @Nullable String vhost, String name, long messageCount) {}

    private final DamageServices services;

    Owners(DamageServices services) {
        this.services = services;
    }

    /** Returns null if it no longer holds what is damaged. */
    @Nullable
    Owner of(Holder holder) {
        if (holder instanceof Holder.OfEntry one) {
            boolean isKept = one.sequence().nextKept(one.offset()) == one.offset();
            return isKept ? ofEntries(DamageView.Kind.MESSAGE, one.sequence(), one.entry(), 1) : null;
        } else if (holder instanceof Holder.OfPage page) {
            long count = page.keptOffsets().size();
            return count > 0 ? ofEntries(DamageView.Kind.INDEX_PAGE, page.sequence(), null, count) : null;
        }
        DamagedValues.Place place = ((Holder.OfKey) holder).place();
        long count = place.count();
        DamageView.Kind kind = place.isChunk() ? DamageView.Kind.CHUNK : DamageView.Kind.VALUE;
        return count > 0 ? new Owner(kind, place.database().vhost(), place.describe(), count) : null;
    }

    /** Wakes whoever may have stopped at a holder, or passed over it. A reader of keys comes again by itself. */
    void wake(Holder holder) {
        if (holder instanceof Holder.OfEntry one) {
            wake(one.sequence());
        } else if (holder instanceof Holder.OfPage page) {
            wake(page.sequence());
        }
    }

    private @Nullable Owner ofEntries(DamageView.Kind kind, Sequence sequence, @Nullable Entry entry, long count) {
        Lane lane = Lane.of(sequence, services.destinations());
        if (lane != null) {
            return new Owner(kind, lane.mailbox().vhost().name(), lane.describe(), lane.messagesIn(count));
        } else if (!services.timers().isBucket(sequence)) {
            return null;
        } else if (entry == null) {
            return new Owner(kind, null, "the delayed messages", count);
        }
        Destination target = services.timers().targetOf(entry);
        return target == null
                ? null
                : new Owner(kind, target.vhost().name(), "the delays of " + describe(target), count);
    }

    private static String describe(Destination target) {
        return target instanceof Topic ? target.vhost().describeTopic(target.name()) : target.describe();
    }

    private void wake(Sequence sequence) {
        Lane lane = Lane.of(sequence, services.destinations());
        if (lane == null) {
            services.timers().retry();
            return;
        }
        if (lane.mailbox() instanceof Topic topic) {
            topic.channels().all().forEach(this::wake);
            services.groups().wakeReaders(topic);
        } else if (lane.role() == Lane.Role.DEAD_LETTERS) {
            services.deadLettering().retry((Queue) lane.mailbox());
        } else if (lane.mailbox() instanceof UndeliverableStore) {
            services.undeliverables().reviewAll();
        }
        wake(lane.mailbox());
        services.links().reviewAll(lane.mailbox().vhost());
    }

    private void wake(Mailbox mailbox) {
        if (services.groups().dispatchers().find(mailbox) instanceof QueueDispatcher dispatcher) {
            dispatcher.forgetKeys();
            dispatcher.messagesCameBack();
        }
        services.groups().dispatchers().review(mailbox);
    }
}
