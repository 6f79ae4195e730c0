package dev.braidmq.redis.collection;

import static dev.braidmq.redis.connection.Flag.ADDS;
import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ONE;
import static dev.braidmq.redis.connection.KeyPositions.TWO;

import dev.braidmq.engine.keyspace.MemberOperations;
import dev.braidmq.engine.keyspace.Sets;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.key.KeyCommands;
import dev.braidmq.redis.wire.Reply;
import java.util.Collection;

/** Sets, one at a time. */
public final class SetCommands {
    private SetCommands() {}

    public static void addTo(CommandTable table) {
        table.add("sadd", -3, ONE, SetCommands::add, WRITE, ADDS);
        table.add("srem", -3, ONE, call -> removeAll(call, sets(call), KeyEvent.SREM), WRITE);
        table.add("smove", 4, TWO, SetCommands::move, WRITE);
        table.add("scard", 2, ONE, call -> call.reply.integer(sets(call).size(call.key(1))), READ);
        table.add("smembers", 2, ONE, call -> write(call.reply, sets(call).names(call.key(1))), READ);
        table.add("sismember", 3, ONE, call -> call.reply.flag(sets(call).contains(call.key(1), call.key(2))), READ);
        table.add("smismember", -3, ONE, SetCommands::containsEach, READ);
    }

    /** Removes the fields or members that follow the key, and replies with how many were there. */
    static void removeAll(Call call, MemberOperations members, KeyEvent event) {
        Bytes key = call.key(1);
        if (KeyCommands.count(call, 2, member -> members.remove(key, member)) > 0) {
            call.emitRemoval(event, key);
        }
    }

    static void write(Reply reply, Collection<Bytes> members) {
        reply.set(members.size());
        members.forEach(member -> reply.bulk(member.array()));
    }

    private static Sets sets(Call call) {
        return call.keys().sets();
    }

    private static void add(Call call) {
        Sets sets = sets(call);
        Bytes key = call.key(1);
        int added = 0;
        for (Bytes member : call.members(2, 1)) {
            added += sets.add(key, member) ? 1 : 0;
        }
        if (added > 0) {
            call.emit(KeyEvent.SADD, key);
        }
        call.reply.integer(added);
    }

    /** The member is added first, so that a refusal cannot lose it. */
    private static void move(Call call) {
        Sets sets = sets(call);
        Bytes source = call.key(1);
        Bytes target = call.key(2);
        if (call.exists(source, KeyType.SET)) {
            call.exists(target, KeyType.SET);
        }
        boolean moves = sets.contains(source, call.key(3));
        if (moves && !source.equals(target)) {
            sets.requireRemovable(source, call.key(3));
            boolean isNew = sets.add(target, call.key(3));
            sets.take(source, call.key(3));
            call.emitRemoval(KeyEvent.SREM, source);
            if (isNew) {
                call.emit(KeyEvent.SADD, target);
            }
        }
        call.reply.flag(moves);
    }

    private static void containsEach(Call call) {
        Sets sets = sets(call);
        call.reply.array(call.count() - 2);
        call.keysFrom(2, call.count()).forEach(member -> call.reply.flag(sets.contains(call.key(1), member)));
    }
}
