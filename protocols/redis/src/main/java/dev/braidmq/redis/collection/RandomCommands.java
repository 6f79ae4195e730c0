package dev.braidmq.redis.collection;

import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ONE;

import dev.braidmq.engine.keyspace.Hashes;
import dev.braidmq.engine.keyspace.MemberOperations;
import dev.braidmq.engine.keyspace.Sets;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.wire.RedisException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The commands that choose members by chance. */
public final class RandomCommands {
    /** A negative count allows repeats, so nothing else would bound it. */
    private static final int MAX_REPEATS = 1 << 20;

    /** About what a member that has been drawn takes besides its bytes. */
    private static final int DRAWN_BYTES = 48;

    private RandomCommands() {}

    public static void addTo(CommandTable table) {
        table.add("spop", -2, ONE, RandomCommands::pop, WRITE);
        table.add("srandmember", -2, ONE, call -> pick(call, call.keys().sets(), null, member -> {}), READ);
        table.add("hrandfield", -2, ONE, RandomCommands::pickFields, READ);
        table.add("zrandmember", -2, ONE, RandomCommands::pickScored, READ);
    }

    private static void pickFields(Call call) {
        Hashes hashes = call.keys().hashes();
        pick(call, hashes, "withvalues", field -> call.reply.bulkOrNil(hashes.get(call.key(1), field)));
    }

    private static void pickScored(Call call) {
        pick(
                call,
                call.keys().sortedSets(),
                "withscores",
                member -> call.reply.decimal(SortedSetCommands.scoreOf(call, member)));
    }

    private static void pop(Call call) {
        if (call.count() > 3) {
            throw RedisException.syntax();
        }
        Sets sets = call.keys().sets();
        Collection<Bytes> chosen = choose(call, sets, call.count() == 2 ? 1 : call.notNegative(2));
        if (call.count() == 2) {
            writeOne(call, chosen);
        } else {
            SetCommands.write(call.reply, chosen);
        }
        sets.takeAll(call.key(1), chosen);
        if (!chosen.isEmpty()) {
            call.emitRemoval(KeyEvent.SPOP, call.key(1));
        }
    }

    private static void pick(
            Call call, MemberOperations members, @Nullable String valuesWord, Consumer<Bytes> writeValue) {
        if (call.count() == 2) {
            writeOne(call, choose(call, members, 1));
            return;
        }
        long count = call.between(2, -Long.MAX_VALUE, Long.MAX_VALUE);
        boolean withValues = valuesWord != null && call.is(3, valuesWord);
        if (call.count() > (withValues ? 4 : 3)) {
            throw RedisException.syntax();
        }
        if (count < -MAX_REPEATS) {
            throw Errors.unforeseen("value is out of range; at most " + MAX_REPEATS + " repeats may be asked for");
        }
        Collection<Bytes> chosen = choose(call, members, count);
        call.reply.pairs(chosen.size(), withValues);
        for (Bytes member : chosen) {
            call.reply.pair(withValues);
            call.reply.bulk(member.array());
            if (withValues) {
                writeValue.accept(member);
            }
        }
    }

    private static void writeOne(Call call, Collection<Bytes> chosen) {
        call.reply.bulkOrNil(chosen.isEmpty() ? null : chosen.iterator().next().array());
    }

    /** Draws those to keep or those to leave out, whichever are fewer, so that most draws find a new one. */
    private static Collection<Bytes> choose(Call call, MemberOperations members, long count) {
        Bytes key = call.key(1);
        int size = members.size(key);
        if (size == 0 || count >= size) {
            return members.names(key);
        }
        boolean leavesOut = count > size / 2;
        long wanted = leavesOut ? size - count : Math.abs(count);
        Collection<Bytes> drawn = count < 0 ? new ArrayList<>() : new LinkedHashSet<>();
        for (long costBytes = 0; drawn.size() < wanted; ) {
            Bytes member = Objects.requireNonNull(members.random(key));
            costBytes += drawn.add(member) ? DRAWN_BYTES + member.length() : 0;
            call.keys().requireRoomToHold(costBytes);
        }
        return leavesOut
                ? members.names(key).stream()
                        .filter(name -> !drawn.contains(name))
                        .toList()
                : drawn;
    }
}
