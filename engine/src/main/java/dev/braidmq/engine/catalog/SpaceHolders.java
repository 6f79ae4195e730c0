package dev.braidmq.engine.catalog;

import dev.braidmq.engine.delay.Delayed;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.state.ChunkedList;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.KeyValue;
import dev.braidmq.engine.keyspace.state.ScanTable;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.undeliverable.UndeliverableStore;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lists what holds a vhost's disk space, from counts that are in memory. What holds nothing has no view. */
final class SpaceHolders {
    /** Smaller keys are not named, since it is their number that takes the space. */
    private static final long MIN_NAMED_KEY_BYTES = 1 << 20;

    /** A key may have 64 KiB, which no table can show. */
    private static final int MAX_NAME_CHARS = 255;

    private SpaceHolders() {}

    static Roster<SpaceHolder> in(Vhost vhost, BrokerState state) {
        List<Mailbox> mailboxes = vhost.all(Mailbox.class);
        Roster<SpaceHolder> all = roster(vhost, mailboxes, SpaceHolders::messagesOf)
                .followedBy(roster(vhost, mailboxes, SpaceHolders::deadLettersOf));
        for (Database database : state.keys().keyspace().databasesOf(vhost.name())) {
            if (database.keys().size() > 0) {
                all = all.followedBy(roster(vhost, database.keys().all(), slot -> keyOf(database, slot)));
            }
        }
        return all;
    }

    static Roster<SpaceHolder> delaysIn(Set<String> vhosts, BrokerState state) {
        return Roster.of(state.delays().targets(), one -> one.vhost().name(), Destination::name, target -> {
            Delayed held = state.delays().heldFor(target);
            return vhosts.contains(target.vhost().name())
                    ? holder(SpaceHolder.Kind.DELAYED, target, held.count(), held.bodyBytes())
                    : null;
        });
    }

    private static <S> Roster<SpaceHolder> roster(Vhost vhost, List<S> things, Roster.Viewer<S, SpaceHolder> viewer) {
        return Roster.of(things, thing -> vhost.name(), thing -> "", viewer);
    }

    private static @Nullable SpaceHolder messagesOf(Mailbox mailbox) {
        long count = 0;
        long bodyBytes = 0;
        for (Sequence sequence : mailbox.sequences()) {
            count += sequence.size();
            bodyBytes += sequence.bodyBytes();
        }
        Sequence prepared = mailbox instanceof Topic topic ? topic.prepared() : null;
        if (prepared != null) {
            count += prepared.size();
            bodyBytes += prepared.bodyBytes();
        }
        SpaceHolder.Kind kind = switch (mailbox.address().kind()) {
            case TOPIC -> SpaceHolder.Kind.TOPIC;
            case CHANNEL -> SpaceHolder.Kind.CHANNEL;
            default -> mailbox instanceof UndeliverableStore ? SpaceHolder.Kind.UNDELIVERABLE : SpaceHolder.Kind.QUEUE;
        };
        return holder(kind, mailbox, count, bodyBytes);
    }

    private static @Nullable SpaceHolder deadLettersOf(Mailbox mailbox) {
        Sequence pending = mailbox instanceof Queue queue ? queue.deadLetters() : null;
        return pending == null
                ? null
                : holder(SpaceHolder.Kind.DEAD_LETTERS, mailbox, pending.size(), pending.bodyBytes());
    }

    private static @Nullable SpaceHolder holder(SpaceHolder.Kind kind, Destination of, long count, long bodyBytes) {
        if (count == 0 || of.isDeleted()) {
            return null;
        }
        String name = kind == SpaceHolder.Kind.UNDELIVERABLE
                ? Address.Kind.UNDELIVERABLE.label()
                : of.address().toString();
        return new SpaceHolder(kind, of.vhost().name(), name, count, bodyBytes + count * Entry.BYTES);
    }

    private static @Nullable SpaceHolder keyOf(Database database, ScanTable.Slot<KeyValue> slot) {
        KeyValue value = slot.value();
        long sizeBytes = value.costBytes() + value.loggedBytes();
        if (value.costBytes() == 0) {
            return null;
        }
        long count = value instanceof ChunkedList items ? items.size() : 1;
        if (value.type() == KeyType.LIST) {
            Address list = new Address(Address.Kind.LIST, nameOf(slot), "", database.number());
            return new SpaceHolder(SpaceHolder.Kind.LIST, database.vhost(), list.toString(), count, sizeBytes);
        }
        return sizeBytes < MIN_NAMED_KEY_BYTES
                ? new SpaceHolder(SpaceHolder.Kind.KEYS, database.vhost(), SpaceHolder.SMALL_KEYS, 1, sizeBytes)
                : new SpaceHolder(
                        SpaceHolder.Kind.KEYS,
                        database.vhost(),
                        value.type().label() + (database.number() == 0 ? "" : "@" + database.number()) + ":"
                                + nameOf(slot),
                        count,
                        sizeBytes);
    }

    private static String nameOf(ScanTable.Slot<KeyValue> slot) {
        String name = slot.name().toString();
        return name.length() > MAX_NAME_CHARS ? name.substring(0, MAX_NAME_CHARS) + "..." : name;
    }
}
