package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Lost;
import dev.braidmq.engine.keyspace.pages.KeyLosses;
import dev.braidmq.engine.keyspace.pages.UnknownNames;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.Edit;
import dev.braidmq.engine.keyspace.state.KeyEdits;
import dev.braidmq.engine.keyspace.state.KeyValue;
import dev.braidmq.engine.keyspace.state.LossEdits;
import dev.braidmq.engine.keyspace.state.Mark;
import dev.braidmq.engine.keyspace.state.MemberEdits;
import dev.braidmq.engine.keyspace.state.Members;
import dev.braidmq.engine.keyspace.state.StreamEdits;
import dev.braidmq.engine.keyspace.state.StreamValue;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.store.paged.PageLoss;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.function.LongConsumer;

/** Lists what this node has {@link Lost} of its keys, and gives it up by records that mean the same on every node. */
public final class LostKeys {
    /** A listing reads each key. Any more show once these have been given up. */
    private static final int MAX_LISTED = 4096;

    private static final int MAX_KEPT_IN_A_RECORD = 64;

    private final KeyspaceManager manager;

    public LostKeys(KeyspaceManager manager) {
        this.manager = manager;
    }

    /** Counts the keys and the ranges of names that {@link #all} describes. */
    public long count() {
        return manager.keyspace.totals().lostCount()
                + manager.keyspace.databases().stream()
                        .mapToLong(database -> database.unknownNames().size())
                        .sum();
    }

    public List<PageLoss> all() {
        List<PageLoss> all = new ArrayList<>();
        int[] left = {MAX_LISTED};
        for (Database database : damagedDatabases()) {
            KeyLosses losses = new KeyLosses(database.vhost(), database.number());
            database.order().marked(Mark.LOST, key -> {
                KeyValue value = database.getIfReadable(key);
                Lost lost = database.lostOf(key, value);
                if (value != null && lost != null) {
                    losses.add(key, value.type(), lost);
                }
                return --left[0] > 0;
            });
            database.unknownNames().forEach(losses::add);
            all.addAll(losses.all());
        }
        return all;
    }

    /** Has the keys looked at again that a damaged page may have kept from expiring. A follower must record nothing. */
    public void resumeExpiry() {
        if (!manager.store.isFollowing()) {
            manager.wake();
        }
    }

    /** Gives up some of what was lost with a page, tells how much that was, and returns whether it was the last. */
    public boolean giveUp(String pageId, Slice slice, LongConsumer onDropped) throws IOException {
        try {
            for (Database database : damagedDatabases()) {
                LongConsumer count = dropped -> {
                    manager.countDropped(database.vhost(), DropReason.DAMAGED, dropped);
                    onDropped.accept(dropped);
                };
                database.order().marked(Mark.LOST, key -> {
                    giveUp(database, key, pageId, slice, count);
                    return !slice.isOver();
                });
                while (!slice.isOver() && giveUpUnknown(database, pageId, count)) {
                    slice.spend(MAX_KEPT_IN_A_RECORD * Slice.DECISION);
                }
            }
        } catch (KeyspaceException e) {
            throw new IOException(e.text() + "; give that page up first", e);
        } finally {
            manager.listeners.serveWaiters();
        }
        return !slice.isOver();
    }

    private List<Database> damagedDatabases() {
        return manager.keyspace.databases().stream()
                .filter(database -> database.totals().lostCount() > 0
                        || !database.unknownNames().isEmpty())
                .toList();
    }

    private void giveUp(Database database, Bytes key, String pageId, Slice slice, LongConsumer onDropped) {
        while (!slice.isOver()) {
            KeyValue value = database.getIfReadable(key);
            Lost lost = database.lostOf(key, value);
            if (value == null || lost == null || !lost.pageId().equals(pageId)) {
                return;
            }
            slice.spend(Slice.DECISION);
            if (lost.isWhole()
                    || (value instanceof Members<?> members && members.table().size() == 1)) {
                manager.edit(database, key, new KeyEdits.Removed());
                onDropped.accept(1);
                return;
            }
            Map.Entry<Bytes, Long> part = lost.parts().entrySet().iterator().next();
            long count = part.getValue();
            if (value instanceof StreamValue stream) {
                renewGroup(database, key, stream, part.getKey());
            } else {
                manager.edit(database, key, new MemberEdits.MemberRemoved(part.getKey()));
            }
            onDropped.accept(count);
        }
    }

    /** The ids of the pending entries that are lost are not known, so the group is made anew with the others. */
    private void renewGroup(Database database, Bytes key, StreamValue stream, Bytes group) {
        List<Edit> edits = new ArrayList<>();
        edits.add(new StreamEdits.GroupRemoved(group));
        KeyspaceException.reading(() -> {
            Objects.requireNonNull(stream.groups().get(group)).rebuild(group, edits::add);
            return edits;
        });
        edits.forEach(edit -> manager.edit(database, key, edit));
    }

    /** Gives up the start of a range, and returns false if none is left. */
    private boolean giveUpUnknown(Database database, String pageId, LongConsumer onDropped) {
        UnknownNames names = database.unknownNames().stream()
                .filter(each -> each.lost().pageId().equals(pageId))
                .findFirst()
                .orElse(null);
        if (names == null) {
            return false;
        }
        NavigableMap<Bytes, Bytes> kept = KeyspaceException.reading(
                () -> database.order().between(names.from(), names.to(), MAX_KEPT_IN_A_RECORD + 1));
        Bytes to = kept.size() > MAX_KEPT_IN_A_RECORD ? kept.pollLastEntry().getKey() : names.to();
        long before = unnamedCount(database);
        manager.record(database, Bytes.EMPTY, new LossEdits.OnlyKept(names.from(), to, List.copyOf(kept.values())));
        onDropped.accept(before - unnamedCount(database));
        return true;
    }

    private static long unnamedCount(Database database) {
        return database.unknownNames().stream().mapToLong(UnknownNames::count).sum();
    }
}
