package dev.braidmq.redis.key;

import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ONE;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.wire.RedisException;
import java.util.HashSet;
import java.util.Set;

/** Setting and asking when keys expire. */
public final class ExpiryCommands {
    private ExpiryCommands() {}

    public static void addTo(CommandTable table) {
        table.add("expire", -3, ONE, call -> expire(call, Expiry.EX), WRITE);
        table.add("pexpire", -3, ONE, call -> expire(call, Expiry.PX), WRITE);
        table.add("expireat", -3, ONE, call -> expire(call, Expiry.EXAT), WRITE);
        table.add("pexpireat", -3, ONE, call -> expire(call, Expiry.PXAT), WRITE);
        table.add("persist", 2, ONE, call -> call.reply.flag(persist(call)), WRITE);
        table.add("ttl", 2, ONE, call -> tell(call, Expiry.EX), READ);
        table.add("pttl", 2, ONE, call -> tell(call, Expiry.PX), READ);
        table.add("expiretime", 2, ONE, call -> tell(call, Expiry.EXAT), READ);
        table.add("pexpiretime", 2, ONE, call -> tell(call, Expiry.PXAT), READ);
    }

    /** Sets when the command's first key, which is there, expires. */
    static void expireAt(Call call, long millis) {
        call.keys().expireAt(call.key(1), millis);
        call.emit(millis > call.keys().nowMillis() ? KeyEvent.EXPIRE : KeyEvent.DEL);
    }

    /** Returns whether the command's first key would have expired. */
    static boolean persist(Call call) {
        boolean changed = call.keys().persist(call.key(1));
        if (changed) {
            call.emit(KeyEvent.PERSIST);
        }
        return changed;
    }

    private static void expire(Call call, Expiry form) {
        Set<String> conditions = conditions(call);
        long millis = form.read(call, 2);
        Keys keys = call.keys();
        Bytes key = call.key(1);
        long current = keys.expiresMillis(key);
        boolean expires = current != 0;
        boolean applies = keys.type(key) != null
                && !(conditions.contains("nx") && expires)
                && !(conditions.contains("xx") && !expires)
                && !(conditions.contains("gt") && (!expires || millis <= current))
                && !(conditions.contains("lt") && expires && millis >= current);
        if (applies) {
            expireAt(call, millis);
        }
        call.reply.flag(applies);
    }

    private static Set<String> conditions(Call call) {
        Set<String> conditions = new HashSet<>();
        for (int i = 3; i < call.count(); i++) {
            switch (call.word(i)) {
                case "nx", "xx", "gt", "lt" -> conditions.add(call.word(i));
                default -> throw RedisException.error("Unsupported option " + call.quote(i));
            }
        }
        if (conditions.contains("nx") && conditions.size() > 1) {
            throw RedisException.error("NX and XX, GT or LT options at the same time are not compatible");
        }
        if (conditions.contains("gt") && conditions.contains("lt")) {
            throw RedisException.error("GT and LT options at the same time are not compatible");
        }
        return conditions;
    }

    private static void tell(Call call, Expiry form) {
        Keys keys = call.keys();
        long millis = keys.expiresMillis(call.key(1));
        if (millis != 0) {
            call.reply.integer(form.express(millis, keys.nowMillis()));
        } else {
            call.reply.integer(keys.type(call.key(1)) == null ? -2 : -1);
        }
    }
}
