package dev.braidmq.redis.lua;

import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TBOOLEAN;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNIL;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNUMBER;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TSTRING;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TTABLE;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.msgpack.core.MessageFormat;
import org.msgpack.core.MessageInsufficientBufferException;
import org.msgpack.core.MessagePack;
import org.msgpack.core.MessagePackException;
import org.msgpack.core.MessagePacker;
import org.msgpack.core.MessageUnpacker;

/** The {@code cmsgpack} library. */
final class MessagePacks {
    /** As in Redis, a table that is nested deeper is packed as nil. */
    private static final int PACKED_DEPTH = 16;

    private static final int BUFFER_BYTES = 512;
    private static final String MISSING = "Missing bytes in input.";
    private static final String BAD = "Bad data format in input.";

    private final Stack stack;

    MessagePacks(Stack stack) {
        this.stack = stack;
    }

    void defineIn(Library library) {
        library.define("pack", this::pack);
        library.define("unpack", this::unpack);
    }

    private int pack() {
        int count = stack.top();
        if (count == 0) {
            throw new LuaError("bad argument #0 to 'pack' (MessagePack pack needs input.)");
        }
        Encoded bytes = new Encoded();
        try (MessagePacker out =
                new MessagePack.PackerConfig().withBufferSize(BUFFER_BYTES).newPacker(bytes)) {
            for (int i = 1; i <= count; i++) {
                stack.pushCopy(i);
                write(out, 0);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        bytes.pushOn(stack);
        return 1;
    }

    private int unpack() {
        byte[] bytes = Encoded.read(stack, 1);
        int count = 0;
        try (MessageUnpacker in = MessagePack.newDefaultUnpacker(bytes)) {
            for (; in.hasNext(); count++) {
                stack.reserve(0);
                read(in, bytes.length, 0);
            }
        } catch (MessageInsufficientBufferException e) {
            throw new LuaError(MISSING);
        } catch (MessagePackException e) {
            throw new LuaError(BAD);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return count;
    }

    /** Pushes the next value. */
    private void read(MessageUnpacker in, int inputBytes, int depth) throws IOException {
        MessageFormat format = in.getNextFormat();
        switch (format.getValueType()) {
            case NIL -> {
                in.unpackNil();
                stack.pushNil();
            }
            case BOOLEAN -> stack.pushBoolean(in.unpackBoolean());
            case INTEGER ->
                stack.pushNumber(
                        format == MessageFormat.UINT64
                                ? in.unpackBigInteger().doubleValue()
                                : (double) in.unpackLong());
            case FLOAT -> stack.pushNumber(in.unpackDouble());
            case STRING, BINARY -> {
                int length = in.unpackRawStringHeader();
                if (length > inputBytes - in.getTotalReadBytes()) {
                    throw new LuaError(MISSING);
                }
                stack.pushBytes(in.readPayload(length));
            }
            case ARRAY -> {
                startTable(depth);
                int length = in.unpackArrayHeader();
                for (int i = 0; i < length; i++) {
                    read(in, inputBytes, depth + 1);
                    stack.setElement(i + 1);
                }
            }
            case MAP -> {
                startTable(depth);
                for (int left = in.unpackMapHeader(); left > 0; left--) {
                    read(in, inputBytes, depth + 1);
                    checkKey();
                    read(in, inputBytes, depth + 1);
                    stack.setEntry();
                }
            }
            case EXTENSION -> throw new LuaError(BAD);
        }
    }

    private void startTable(int depth) {
        if (depth == Stack.MAX_DEPTH) {
            throw new LuaError("Found too many nested data structures (" + (depth + 1) + ")");
        }
        stack.reserve(0);
        stack.pushTable();
    }

    private void checkKey() {
        int type = stack.type(-1);
        if (type == LUA_TNIL || (type == LUA_TNUMBER && Double.isNaN(stack.number(-1)))) {
            throw new LuaError("table index is " + (type == LUA_TNIL ? "nil" : "NaN"));
        }
    }

    /** Writes the value on top, and pops it. */
    private void write(MessagePacker out, int depth) throws IOException {
        int type = stack.type(-1);
        if (type == LUA_TSTRING) {
            byte[] bytes = Encoded.read(stack, -1);
            out.packRawStringHeader(bytes.length).writePayload(bytes);
        } else if (type == LUA_TNUMBER) {
            writeNumber(out, stack.number(-1));
        } else if (type == LUA_TBOOLEAN) {
            out.packBoolean(stack.isTrue(-1));
        } else if (type == LUA_TTABLE && depth < PACKED_DEPTH) {
            writeTable(out, depth + 1);
        } else {
            out.packNil();
        }
        stack.pop(1);
    }

    private static void writeNumber(MessagePacker out, double number) throws IOException {
        if (number >= -0x1p63 && number < 0x1p63 && number == Math.rint(number)) {
            out.packLong((long) number);
        } else if ((float) number == number) {
            out.packFloat((float) number);
        } else {
            out.packDouble(number);
        }
    }

    private void writeTable(MessagePacker out, int depth) throws IOException {
        stack.reserve(0);
        int table = stack.top();
        int count = stack.countEntries(table);
        if (hasEveryElement(table, count)) {
            out.packArrayHeader(count);
            for (int position = 1; position <= count; position++) {
                stack.pushElement(table, position);
                write(out, depth);
            }
            return;
        }
        out.packMapHeader(count);
        stack.pushNil();
        while (stack.next(table)) {
            stack.pushCopy(-2);
            write(out, depth);
            write(out, depth);
        }
    }

    private boolean hasEveryElement(int table, int count) {
        boolean found = true;
        for (int position = 1; found && position <= count; position++) {
            found = stack.pushElement(table, position) != LUA_TNIL;
            stack.pop(1);
        }
        return found;
    }
}
