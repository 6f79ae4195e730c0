package dev.braidmq.redis.key;

import static dev.braidmq.redis.connection.Flag.ADDS;
import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ONE;

import dev.braidmq.engine.keyspace.StringDraft;
import dev.braidmq.engine.keyspace.Strings;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.connection.KeyPositions;
import dev.braidmq.redis.wire.RedisException;
import java.util.List;
import java.util.Objects;
import java.util.function.IntBinaryOperator;

/** Strings as rows of bits, of which bit 0 is the highest of the first byte. */
public final class BitmapCommands {
    /** How much BITOP may go through while every other client waits. */
    private static final long MAX_COMBINED_BYTES = 256 << 20;

    /** Some of a string's bits, and the bytes that they lie in. */
    private static final class Span {
        final IndexRange bits;
        final byte[] bytes;

        Span(StringDraft string, IndexRange bits) {
            this.bits = bits;
            this.bytes = bits.length() == 0
                    ? new byte[0]
                    : string.readSaved((int) (bits.from() >> 3), (int) ((bits.to() + 7) >> 3));
        }

        /** Returns those bits of one of the bytes that are in the span and have a value. */
        int matching(int index, boolean value) {
            int mask = index == 0 ? 0xff >> (bits.from() & 7) : 0xff;
            if (index == bytes.length - 1) {
                mask &= 0xff << (-bits.to() & 7);
            }
            return (value ? bytes[index] : ~bytes[index]) & mask;
        }
    }

    private BitmapCommands() {}

    public static void addTo(CommandTable table) {
        table.add("getbit", 3, ONE, BitmapCommands::get, READ);
        table.add("setbit", 4, ONE, BitmapCommands::set, WRITE, ADDS);
        table.add("bitcount", -2, ONE, BitmapCommands::count, READ);
        table.add("bitpos", -3, ONE, BitmapCommands::find, READ);
        table.add("bitop", -4, KeyPositions.range(2, -1, 1), BitmapCommands::combine, WRITE, ADDS);
    }

    private static StringDraft draft(Call call) {
        return call.keys().strings().draft(call.key(1));
    }

    private static void get(Call call) {
        BitField bit = BitField.single(call, 2);
        call.reply.integer(bit.read(draft(call)));
    }

    private static void set(Call call) {
        BitField bit = BitField.single(call, 2);
        String complaint = "bit is not an integer or out of range";
        long value = call.atLeast(3, 0, complaint);
        if (value > 1) {
            throw RedisException.error(complaint);
        }
        StringDraft string = draft(call);
        long old = bit.read(string);
        if (string.growTo(bit.endByte()) || old != value) {
            bit.write(string, value);
            StringCommands.save(call, string);
            call.emit(KeyEvent.SETBIT);
        }
        call.reply.integer(old);
    }

    private static void count(Call call) {
        StringDraft string = draft(call);
        if (string.exists() && (call.count() == 3 || call.count() > 5)) {
            throw RedisException.syntax();
        }
        long start = string.exists() && call.count() > 2 ? call.integer(2) : 0;
        long stop = string.exists() && call.count() > 2 ? call.integer(3) : -1;
        long count = 0;
        if (string.exists() && !(start < 0 && stop < start)) {
            Span span = new Span(string, bitsOf(string, start, stop, unitBits(call, 4)));
            for (int i = 0; i < span.bytes.length; i++) {
                count += Integer.bitCount(span.matching(i, true));
            }
        }
        call.reply.integer(count);
    }

    private static void find(Call call) {
        long value = call.integer(2);
        if (value != 0 && value != 1) {
            throw RedisException.error("The bit argument must be 1 or 0.");
        }
        StringDraft string = draft(call);
        if (!string.exists()) {
            call.reply.integer(value == 1 ? -1 : 0);
            return;
        }
        if (call.count() > 6) {
            throw RedisException.syntax();
        }
        long start = call.count() > 3 ? call.integer(3) : 0;
        int unitBits = unitBits(call, 5);
        boolean hasStop = call.count() > 4;
        Span span = new Span(string, bitsOf(string, start, hasStop ? call.integer(4) : -1, unitBits));
        for (int i = 0; i < span.bytes.length; i++) {
            int matching = span.matching(i, value == 1);
            if (matching != 0) {
                call.reply.integer(8 * ((span.bits.from() >> 3) + i) + Integer.numberOfLeadingZeros(matching << 24));
                return;
            }
        }
        // A range without an end goes on into the zeros that would pad the string.
        call.reply.integer(value == 0 && !hasStop && span.bytes.length > 0 ? span.bits.to() : -1);
    }

    private static int unitBits(Call call, int index) {
        if (index < call.count() && !call.is(index, "bit") && !call.is(index, "byte")) {
            throw RedisException.syntax();
        }
        return call.is(index, "bit") ? 1 : 8;
    }

    /** As in GETRANGE, an end that lies before the beginning stands for the first bit or byte. */
    private static IndexRange bitsOf(StringDraft string, long start, long stop, int unitBits) {
        long units = 8L * string.length() / unitBits;
        IndexRange range = IndexRange.of(start, Math.max(stop, -units), units);
        return new IndexRange(range.from() * unitBits, range.to() * unitBits);
    }

    private static void combine(Call call) {
        IntBinaryOperator operator = switch (call.word(1)) {
            case "and" -> (left, right) -> left & right;
            case "or" -> (left, right) -> left | right;
            case "xor" -> (left, right) -> left ^ right;
            case "not" -> (left, right) -> ~right;
            default -> throw RedisException.syntax();
        };
        boolean inverts = call.is(1, "not");
        if (inverts && call.count() != 4) {
            throw RedisException.error("BITOP NOT must be called with a single source key.");
        }
        Strings strings = call.keys().strings();
        List<Bytes> sources = call.keysFrom(3, call.count());
        int length = sources.stream().mapToInt(strings::length).max().orElse(0);
        if ((long) length * sources.size() > MAX_COMBINED_BYTES) {
            throw Errors.unforeseen("BITOP may go through at most " + MAX_COMBINED_BYTES + " bytes; name fewer keys");
        }
        byte[] result = new byte[length];
        for (int i = 0; i < sources.size(); i++) {
            byte[] source = Objects.requireNonNullElse(strings.get(sources.get(i)), new byte[0]);
            if (i == 0 && !inverts) {
                System.arraycopy(source, 0, result, 0, source.length);
            } else {
                fold(result, source, operator);
            }
        }
        Bytes target = call.key(2);
        if (length == 0) {
            KeyCommands.delete(call, target);
        } else {
            StringCommands.requireDiskRoom(call, length);
            strings.set(target, result, false);
            call.emit(KeyEvent.SET, target);
        }
        call.reply.integer(length);
    }

    private static void fold(byte[] result, byte[] source, IntBinaryOperator operator) {
        for (int at = 0; at < result.length; at++) {
            result[at] = (byte) operator.applyAsInt(result[at], at < source.length ? source[at] : 0);
        }
    }
}
