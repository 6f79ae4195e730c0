package dev.braidmq.engine.catalog;

import dev.braidmq.engine.delay.Delayed;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.state.ChunkedList;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.KeyTotals;
import dev.braidmq.engine.keyspace.state.KeyValue;
import dev.braidmq.engine.keyspace.state.Keyspace;
import dev.braidmq.engine.keyspace.state.Mark;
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
    /** A key may have 64 KiB, which no table can show. */
    private static final int MAX_NAME_CHARS = 255;

    private SpaceHolders() {}

    static Roster<SpaceHolder> in(Vhost vhost, BrokerState state) {
        List<Mailbox> mailboxes = vhost.all(Mailbox.class);
        Roster<SpaceHolder> all = roster(vhost, mailboxes, SpaceHolders::messagesOf)
                .followedBy(roster(vhost, mailboxes, SpaceHolders::deadLettersOf));
        Keyspace keyspace = state.keys().keyspace();
        for (Mark mark : List.of(Mark.LIST, Mark.LARGE)) {
            all = all.followedBy(roster(vhost, keyspace.marked(Set.of(vhost.name()), mark), SpaceHolders::keyOf));
        }
        return all.followedBy(roster(vhost, keyspace.databasesOf(vhost.name()), SpaceHolders::smallKeysOf));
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

    /** Small keys are not named, since it is their number that takes the space. */
    private static @Nullable SpaceHolder smallKeysOf(Database database) {
        KeyTotals totals = database.totals();
        return totals.smallCount() == 0
                ? null
                : new SpaceHolder(
                        SpaceHolder.Kind.KEYS,
                        database.vhost(),
                        SpaceHolder.SMALL_KEYS,
                        totals.smallCount(),
                        totals.smallBytes());
    }

    private static @Nullable SpaceHolder keyOf(Keyspace.Named named) {
        Database database = named.database();
        KeyValue value = database.getIfReadable(named.key());
        if (value == null) {
            return null;
        }
        long sizeBytes = value.costBytes() + value.loggedBytes();
        long count = value instanceof ChunkedList items ? items.size() : 1;
        if (value.type() == KeyType.LIST) {
            Address list = new Address(Address.Kind.LIST, nameOf(named.key()), "", database.number());
            return new SpaceHolder(SpaceHolder.Kind.LIST, database.vhost(), list.toString(), count, sizeBytes);
        }
        String name = value.type().label() + (database.number() == 0 ? "" : "@" + database.number()) + ":"
                + nameOf(named.key());
        return sizeBytes < Mark.LARGE_BYTES
                ? null
                : new SpaceHolder(SpaceHolder.Kind.KEYS, database.vhost(), name, count, sizeBytes);
    }

    private static String nameOf(Bytes key) {
        String name = key.toString();
        return name.length() > MAX_NAME_CHARS ? name.substring(0, MAX_NAME_CHARS) + "..." : name;
    }
}
