package dev.braidmq.redis.stream;

import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ONE;

import dev.braidmq.engine.keyspace.PendingEntries;
import dev.braidmq.engine.keyspace.StreamGroups;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.wire.Numbers;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Acknowledging, listing and claiming the entries that a group's consumers have been given. */
public final class PendingCommands {
    private static final int DEFAULT_CLAIM_COUNT = 100;

    /** For each entry that XAUTOCLAIM may claim, it looks at so many. */
    private static final int LOOKS_PER_CLAIM = 10;

    /** What the entries may cost that it looks at, however high its count is: about 25,000 of them. */
    private static final long MAX_LOOKED_BYTES = 4 << 20;

    private PendingCommands() {}

    public static void addTo(CommandTable table) {
        table.add("xack", -4, ONE, PendingCommands::acknowledge, WRITE);
        table.add("xpending", -3, ONE, PendingCommands::pending, READ);
        table.add("xclaim", -6, ONE, PendingCommands::claim, WRITE);
        table.add("xautoclaim", -6, ONE, PendingCommands::claimIdle, WRITE);
    }

    private static StreamGroups groups(Call call) {
        return call.keys().streams().groups();
    }

    private static PendingEntries requirePending(Call call, @Nullable Bytes consumer) {
        if (!groups(call).exists(call.key(1), call.key(2))) {
            throw GroupCommands.missing(call, 1, 2, "");
        }
        return groups(call).pending(call.key(1), call.key(2), consumer);
    }

    private static boolean isIdle(Call call, PendingEntry pending, long minIdleMillis) {
        return minIdleMillis <= 0 || call.keys().nowMillis() - pending.deliveredMillis() >= minIdleMillis;
    }

    private static void acknowledge(Call call) {
        int count = 0;
        if (groups(call).exists(call.key(1), call.key(2))) {
            for (StreamId id : StreamEntries.ids(call, 3)) {
                count += groups(call).acknowledge(call.key(1), call.key(2), id) ? 1 : 0;
            }
        }
        call.client.session().traffic().count(Traffic.Event.ACKNOWLEDGED, count);
        call.reply.integer(count);
    }

    private static void pending(Call call) {
        if (call.count() == 3) {
            summarize(call);
            return;
        }
        if (call.count() < 6 || call.count() > 9) {
            throw RedisException.syntax();
        }
        long minIdleMillis = call.is(3, "idle") ? call.integer(4) : 0;
        int at = call.is(3, "idle") ? 5 : 3;
        long count = Math.max(0, call.integer(at + 2));
        StreamId first = StreamEntries.start(call, at);
        StreamId last = StreamEntries.end(call, at + 1);
        List<PendingEntry> found = requirePending(call, at + 3 < call.count() ? call.key(at + 3) : null)
                .range(first, last, count, pending -> isIdle(call, pending, minIdleMillis));
        call.reply.array(found.size());
        for (PendingEntry pending : found) {
            call.reply.array(4);
            call.reply.bulk(pending.id().toString());
            call.reply.bulk(pending.consumer().array());
            call.reply.integer(Math.max(0, call.keys().nowMillis() - pending.deliveredMillis()));
            call.reply.integer(pending.deliveryCount());
        }
    }

    private static void summarize(Call call) {
        PendingEntries pending = requirePending(call, null);
        Reply reply = call.reply;
        reply.array(4);
        reply.integer(pending.size());
        PendingEntry first = pending.ceiling(StreamId.MIN);
        if (first == null) {
            reply.nil();
            reply.nil();
            reply.nilArray();
            return;
        }
        reply.bulk(first.id().toString());
        reply.bulk(String.valueOf(pending.lastId()));
        List<StreamGroups.ConsumerStatus> holders = groups(call).consumers(call.key(1), call.key(2)).stream()
                .filter(consumer -> consumer.pending() > 0)
                .toList();
        reply.array(holders.size());
        holders.forEach(holder -> reply.bulks(List.of(holder.name().array(), Numbers.format(holder.pending()))));
    }

    private static void claim(Call call) {
        PendingEntries pending = requirePending(call, null);
        long minIdleMillis = call.integer(4, "Invalid min-idle-time argument for XCLAIM");
        List<StreamId> ids = IntStream.range(5, call.count())
                .mapToObj(index -> StreamEntries.parse(call.bytes(index), 0))
                .takeWhile(Objects::nonNull)
                .toList();
        Claim claim = new Claim(call);
        long nowMillis = call.keys().nowMillis();
        boolean forced = false;
        StreamId lastId = StreamId.MIN;
        for (int i = 5 + ids.size(); i < call.count(); i++) {
            String option = call.word(i);
            String complaint = "Invalid " + option.toUpperCase(Locale.ROOT) + " option argument for XCLAIM";
            switch (i + 1 < call.count() || option.equals("force") || option.equals("justid") ? option : "") {
                case "force" -> forced = true;
                case "justid" -> claim.justIds = true;
                case "idle" -> claim.deliveredMillis = nowMillis - call.integer(++i, complaint);
                case "time" -> claim.deliveredMillis = call.integer(++i, complaint);
                case "retrycount" -> claim.deliveryCount = call.integer(++i, complaint);
                case "lastid" -> lastId = StreamEntries.id(call, ++i);
                default -> throw RedisException.error("Unrecognized XCLAIM option '" + call.quote(i) + "'");
            }
        }
        for (StreamId id : ids) {
            PendingEntry old = claim.taken.getOrDefault(id, pending.get(id));
            if (!call.keys().streams().contains(call.key(1), id)) {
                claim.gone.add(id);
            } else if (old == null ? forced : isIdle(call, old, minIdleMillis)) {
                claim.take(id, old == null ? 1 : old.deliveryCount());
            }
        }
        claim.write();
        claim.apply();
        groups(call).advance(call.key(1), call.key(2), lastId);
    }

    private static void claimIdle(Call call) {
        long minIdleMillis = call.integer(4, "Invalid min-idle-time argument for XAUTOCLAIM");
        StreamId first = StreamEntries.start(call, 5);
        Claim claim = new Claim(call);
        long count = DEFAULT_CLAIM_COUNT;
        for (int i = 6; i < call.count(); i++) {
            if (call.is(i, "count")) {
                count = call.atLeast(++i, 1, "COUNT must be > 0");
            } else if (call.is(i, "justid")) {
                claim.justIds = true;
            } else {
                throw RedisException.syntax();
            }
        }
        if (count > Long.MAX_VALUE / LOOKS_PER_CLAIM / 2) {
            throw RedisException.error("COUNT must be > 0");
        }
        PendingEntries pending = requirePending(call, null);
        PendingEntry old = pending.ceiling(first);
        long leftBytes = MAX_LOOKED_BYTES;
        for (long looks = count * LOOKS_PER_CLAIM;
                looks > 0 && leftBytes > 0 && claim.order.size() + claim.gone.size() < count && old != null;
                looks--, old = pending.higher(old.id())) {
            leftBytes -= PendingEntries.costOf(old.consumer()) + call.bytes(3).length;
            if (!call.keys().streams().contains(call.key(1), old.id())) {
                claim.gone.add(old.id());
            } else if (isIdle(call, old, minIdleMillis)) {
                claim.take(old.id(), old.deliveryCount());
            }
        }
        call.reply.array(3);
        call.reply.bulk((old != null ? old.id() : StreamId.MIN).toString());
        claim.write();
        call.reply.array(claim.gone.size());
        claim.gone.forEach(id -> call.reply.bulk(id.toString()));
        claim.apply();
    }

    /** What a claim will change once its reply has been written. */
    private static final class Claim {
        final List<StreamId> order = new ArrayList<>();
        final Map<StreamId, PendingEntry> taken = new LinkedHashMap<>();

        /** Entries that have been deleted, which nobody can have any more. */
        final List<StreamId> gone = new ArrayList<>();

        boolean justIds;
        long deliveredMillis = -1;
        long deliveryCount = -1;

        private final Call call;

        Claim(Call call) {
            this.call = call;
        }

        void take(StreamId id, long countBefore) {
            long nowMillis = call.keys().nowMillis();
            long millis = deliveredMillis < 0 ? nowMillis : Math.min(deliveredMillis, nowMillis);
            long count = deliveryCount >= 0 ? deliveryCount : justIds ? countBefore : countBefore + 1;
            order.add(id);
            taken.put(id, new PendingEntry(id, call.key(3), millis, count));
        }

        void write() {
            call.reply.array(order.size());
            for (StreamId id : order) {
                if (justIds) {
                    call.reply.bulk(id.toString());
                } else {
                    StreamEntries.write(call.reply, Objects.requireNonNull(StreamEntries.find(call, call.key(1), id)));
                }
            }
        }

        void apply() {
            StreamGroups groups = groups(call);
            if (!taken.isEmpty()) {
                groups.see(call.key(1), call.key(2), call.key(3));
            }
            taken.values().forEach(pending -> groups.setPending(call.key(1), call.key(2), pending));
            gone.forEach(id -> groups.acknowledge(call.key(1), call.key(2), id));
        }
    }
}
