package dev.braidmq.redis.collection;

import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.KeyPositions.NONE;
import static dev.braidmq.redis.connection.KeyPositions.ONE;

import dev.braidmq.engine.keyspace.Hashes;
import dev.braidmq.engine.keyspace.MemberOperations;
import dev.braidmq.engine.keyspace.SortedSets;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Scan;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.wire.Glob;
import dev.braidmq.redis.wire.Numbers;
import dev.braidmq.redis.wire.RedisException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** KEYS and the SCAN family. */
public final class ScanCommands {
    private static final int DEFAULT_COUNT = 10;
    private static final int MAX_COUNT = 100_000;

    /** A collection up to this size comes in one page whatever the count, as Redis's compact encodings do. */
    private static final int WHOLE_SIZE = 512;

    /** Every client waits while KEYS looks at them. */
    private static final int MAX_KEYS_LOOKED_AT = 1 << 21;

    /** About what a key that KEYS has found takes besides its bytes. */
    private static final int FOUND_KEY_BYTES = 24;

    private final Call call;
    private int count = DEFAULT_COUNT;
    private byte @Nullable [] pattern;
    private @Nullable String type;

    private ScanCommands(Call call, int first) {
        this.call = call;
        for (int i = first; i < call.count(); i += 2) {
            if (call.is(i, "count")) {
                count = (int) Math.max(0, Math.min(MAX_COUNT, call.integer(i + 1)));
            } else if (call.is(i, "match")) {
                pattern = call.bytes(i + 1);
            } else if (call.is(i, "type") && call.command.keys.equals(NONE)) {
                type = call.word(i + 1);
            } else {
                count = 0;
            }
            if (count == 0) {
                throw RedisException.syntax();
            }
        }
    }

    public static void addTo(CommandTable table) {
        table.add("keys", 2, NONE, ScanCommands::listKeys, READ);
        table.add("scan", -2, NONE, ScanCommands::scanKeys, READ);
        table.add("sscan", -3, ONE, call -> scanMembers(call, call.keys().sets(), null), READ);
        table.add("hscan", -3, ONE, ScanCommands::scanHash, READ);
        table.add("zscan", -3, ONE, ScanCommands::scanSortedSet, READ);
    }

    private static void listKeys(Call call) {
        if (call.keys().size() > MAX_KEYS_LOOKED_AT) {
            throw Errors.unforeseen("KEYS looks at no more than " + MAX_KEYS_LOOKED_AT + " keys; use SCAN");
        }
        List<byte[]> found = new ArrayList<>();
        long foundBytes = 0;
        long cursor = 0;
        do {
            Scan page = call.keys().scan(cursor, MAX_COUNT);
            for (int i = page.names().size() - 1; i >= 0; i--) {
                byte[] key = page.names().get(i).array();
                if (Glob.matches(call.bytes(1), key)) {
                    found.add(key);
                    foundBytes += FOUND_KEY_BYTES + key.length;
                }
            }
            call.keys().requireRoomToHold(foundBytes);
            cursor = page.cursor();
        } while (cursor != 0);
        Collections.reverse(found);
        call.reply.bulks(found);
    }

    private static void scanKeys(Call call) {
        long cursor = cursor(call, 1);
        ScanCommands options = new ScanCommands(call, 2);
        options.reply(call.keys().scan(cursor, options.count), null);
    }

    private static void scanHash(Call call) {
        Hashes hashes = call.keys().hashes();
        scanMembers(call, hashes, field -> call.reply.bulkOrNil(hashes.get(call.key(1), field)));
    }

    private static void scanSortedSet(Call call) {
        SortedSets sets = call.keys().sortedSets();
        scanMembers(call, sets, member -> call.reply.bulk(Numbers.format(SortedSetCommands.scoreOf(call, member))));
    }

    private static void scanMembers(Call call, MemberOperations members, @Nullable Consumer<Bytes> writeValue) {
        long cursor = cursor(call, 2);
        int size = members.size(call.key(1));
        ScanCommands options = new ScanCommands(call, size == 0 ? call.count() : 3);
        options.reply(members.scan(call.key(1), cursor, size <= WHOLE_SIZE ? MAX_COUNT : options.count), writeValue);
    }

    private static long cursor(Call call, int index) {
        try {
            return Long.parseUnsignedLong(call.quote(index));
        } catch (NumberFormatException e) {
            throw RedisException.error("invalid cursor");
        }
    }

    private void reply(Scan page, @Nullable Consumer<Bytes> writeValue) {
        List<Bytes> names = page.names().stream().filter(this::isWanted).toList();
        call.reply.array(2);
        call.reply.bulk(Numbers.format(page.cursor()));
        call.reply.array(writeValue == null ? names.size() : 2 * names.size());
        for (Bytes name : names) {
            call.reply.bulk(name.array());
            if (writeValue != null) {
                writeValue.accept(name);
            }
        }
    }

    private boolean isWanted(Bytes name) {
        if (pattern != null && !Glob.matches(pattern, name.array())) {
            return false;
        }
        KeyType held = type == null ? null : call.keys().type(name);
        return type == null || (held != null && held.label().equals(type));
    }
}
