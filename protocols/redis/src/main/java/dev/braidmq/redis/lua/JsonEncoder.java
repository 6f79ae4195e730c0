package dev.braidmq.redis.lua;

import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TBOOLEAN;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNIL;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNUMBER;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TSTRING;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TTABLE;

import dev.braidmq.redis.wire.Numbers;
import java.util.HexFormat;

/** Writes one value as {@code cjson.encode} does: bytes as they are, whether UTF-8 or not, and numbers as Lua spells them. */
final class JsonEncoder {
    /** An array may have as many holes as values, and any number of them up to this length. */
    private static final int SAFE_SPARSE_LENGTH = 10;

    /** Lua spells a number with 14 digits. */
    private static final double LEAST_WITH_EXPONENT = 1e14;

    private static final String ESCAPED = "\"\\/\b\f\n\r\t";
    private static final String ESCAPES = "\"\\/bfnrt";
    private static final int DELETE = 127;

    private final Stack stack;
    private final Encoded out = new Encoded();

    JsonEncoder(Stack stack) {
        this.stack = stack;
    }

    /** Replaces the value on top with its JSON. */
    void encode() {
        write(0);
        out.pushOn(stack);
    }

    /** Writes the value on top, and pops it. */
    private void write(int depth) {
        switch (stack.type(-1)) {
            case LUA_TSTRING -> writeString(Encoded.read(stack, -1));
            case LUA_TNUMBER -> out.write(number(-1));
            case LUA_TBOOLEAN -> out.writeAscii(stack.isTrue(-1) ? "true" : "false");
            case LUA_TTABLE -> writeTable(depth + 1);
            default -> {
                if (stack.type(-1) != LUA_TNIL && !stack.isNull(-1)) {
                    throw cannotSerialise(-1, "type not supported");
                }
                out.writeAscii("null");
            }
        }
        stack.pop(1);
    }

    private void writeTable(int depth) {
        if (depth > Stack.MAX_DEPTH) {
            throw new LuaError("Cannot serialise, excessive nesting (" + depth + ")");
        }
        stack.reserve(0);
        int table = stack.top();
        int length = arrayLength(table);
        if (length > 0) {
            for (int position = 1; position <= length; position++) {
                out.write(position == 1 ? '[' : ',');
                stack.pushElement(table, position);
                write(depth);
            }
            out.write(']');
            return;
        }
        out.write('{');
        stack.pushNil();
        for (boolean first = true; stack.next(table); first = false) {
            if (!first) {
                out.write(',');
            }
            writeString(
                    switch (stack.type(-2)) {
                        case LUA_TSTRING -> Encoded.read(stack, -2);
                        case LUA_TNUMBER -> number(-2);
                        default -> throw cannotSerialise(-2, "table key must be a number or string");
                    });
            out.write(':');
            write(depth);
        }
        out.write('}');
    }

    /** Returns 0 unless every key is a positive integer. */
    private int arrayLength(int table) {
        double highest = 0;
        int count = 0;
        stack.pushNil();
        while (stack.next(table)) {
            double key = stack.type(-2) == LUA_TNUMBER ? stack.number(-2) : 0;
            if (key < 1 || key != Math.floor(key)) {
                stack.pop(2);
                return 0;
            }
            highest = Math.max(highest, key);
            count++;
            stack.pop(1);
        }
        if (highest > SAFE_SPARSE_LENGTH && highest > 2.0 * count) {
            throw cannotSerialise(table, "excessively sparse array");
        }
        return (int) highest;
    }

    private void writeString(byte[] bytes) {
        out.write('"');
        int written = 0;
        for (int i = 0; i < bytes.length; i++) {
            byte b = bytes[i];
            if ((b >= 0 && b < ' ') || b == '"' || b == '\\' || b == '/' || b == DELETE) {
                out.write(bytes, written, i - written);
                written = i + 1;
                writeEscape(b);
            }
        }
        out.write(bytes, written, bytes.length - written);
        out.write('"');
    }

    private void writeEscape(byte b) {
        out.write('\\');
        int known = ESCAPED.indexOf(b);
        if (known >= 0) {
            out.write(ESCAPES.charAt(known));
        } else {
            out.write('u');
            out.writeAscii(HexFormat.of().toHexDigits((short) b));
        }
    }

    private byte[] number(int index) {
        double number = stack.number(index);
        if (!Double.isFinite(number)) {
            throw cannotSerialise(index, "must not be NaN or Inf");
        }
        if (Math.abs(number) < LEAST_WITH_EXPONENT && number == Math.rint(number)) {
            return Numbers.format(number);
        }
        stack.pushCopy(index);
        byte[] digits = stack.bytes(-1);
        stack.pop(1);
        return digits;
    }

    private LuaError cannotSerialise(int index, String reason) {
        return new LuaError("Cannot serialise " + stack.typeName(index) + ": " + reason);
    }
}
