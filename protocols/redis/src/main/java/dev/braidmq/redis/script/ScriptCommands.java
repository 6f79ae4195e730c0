package dev.braidmq.redis.script;

import static dev.braidmq.redis.connection.Flag.COMPOUND;
import static dev.braidmq.redis.connection.Flag.NO_SCRIPT;
import static dev.braidmq.redis.connection.KeyPositions.NONE;

import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.KeyPositions;
import dev.braidmq.redis.lua.Script;
import dev.braidmq.redis.lua.Scripts;
import dev.braidmq.redis.wire.RedisException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** EVAL and its kin. */
public final class ScriptCommands {
    private static final int FIRST_KEY = 3;

    private ScriptCommands() {}

    public static void addTo(CommandTable table) {
        KeyPositions keys = KeyPositions.counted(2);
        table.add("eval", -3, keys, call -> eval(call, false, false), NO_SCRIPT, COMPOUND);
        table.add("eval_ro", -3, keys, call -> eval(call, false, true), NO_SCRIPT, COMPOUND);
        table.add("evalsha", -3, keys, call -> eval(call, true, false), NO_SCRIPT, COMPOUND);
        table.add("evalsha_ro", -3, keys, call -> eval(call, true, true), NO_SCRIPT, COMPOUND);
        table.add("script|load", 3, NONE, call -> call.reply.bulk(load(call, 2).sha()), NO_SCRIPT);
        table.add("script|exists", -3, NONE, ScriptCommands::exists, NO_SCRIPT);
        table.add("script|flush", -2, NONE, ScriptCommands::flush, NO_SCRIPT);
        table.add("script|kill", 2, NONE, ScriptCommands::kill, NO_SCRIPT);
    }

    private static void eval(Call call, boolean bySha, boolean readOnly) {
        long keyCount = call.integer(2);
        if (keyCount > call.count() - FIRST_KEY) {
            throw RedisException.error("Number of keys can't be greater than number of args");
        }
        if (keyCount < 0) {
            throw RedisException.error("Number of keys can't be negative");
        }
        Script script = bySha ? find(call, 1) : load(call, 1);
        if (script == null) {
            throw new RedisException("NOSCRIPT No matching script. Please use EVAL.");
        }
        if (readOnly && script.declaresWrites()) {
            throw RedisException.error("Can not execute a script with write flag using *_ro command.");
        }
        List<byte[]> words = Arrays.asList(call.arguments);
        int keysEnd = FIRST_KEY + (int) keyCount;
        List<byte[]> keys = words.subList(FIRST_KEY, keysEnd);
        ScriptCalls calls = new ScriptCalls(call, script, readOnly || script.declaresNoWrites());
        try (calls) {
            scripts(call).run(script, keys, words.subList(keysEnd, words.size()), calls::run, call.reply);
        } catch (RedisException failure) {
            throw calls.classify(failure);
        }
    }

    private static void exists(Call call) {
        call.reply.array(call.count() - 2);
        for (int i = 2; i < call.count(); i++) {
            call.reply.flag(find(call, i) != null);
        }
    }

    private static void flush(Call call) {
        if (call.count() > 3 || (call.count() == 3 && !call.is(2, "sync") && !call.is(2, "async"))) {
            throw RedisException.error("SCRIPT FLUSH only support SYNC|ASYNC option");
        }
        scripts(call).flush(vhost(call));
        call.reply.ok();
    }

    /** No request is read while a script runs; its time limit is what stops it. */
    private static void kill(Call call) {
        throw new RedisException("NOTBUSY No scripts in execution right now.");
    }

    private static Script load(Call call, int index) {
        return scripts(call).load(vhost(call), call.bytes(index));
    }

    private static @Nullable Script find(Call call, int index) {
        return scripts(call).find(vhost(call), call.word(index));
    }

    private static Scripts scripts(Call call) {
        return call.client.server.scripts;
    }

    private static String vhost(Call call) {
        return call.client.session().vhostName();
    }
}
