package dev.braidmq.redis.lua;

import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNIL;

import java.nio.ByteBuffer;

/** The {@code struct} library, which packs numbers and strings as C lays them out. */
final class Structs {
    private final Stack stack;

    Structs(Stack stack) {
        this.stack = stack;
    }

    void defineIn(Library library) {
        library.define("pack", this::pack);
        library.define("unpack", this::unpack);
        library.define("size", this::size);
    }

    private int pack() {
        StructFormat format = new StructFormat(stack.view(1));
        // Redis's error calls a missing value nil.
        stack.pushNil();
        Encoded out = new Encoded();
        int argument = 2;
        while (format.next()) {
            for (int left = format.padding(out.size()); left > 0; left--) {
                out.write(0);
            }
            switch (format.option()) {
                case 'b', 'B', 'h', 'H', 'i', 'I', 'l', 'L', 'T' ->
                    write(out, format, truncate(stack.checkNumber(argument++)));
                case 'f' -> write(out, format, Float.floatToRawIntBits((float) stack.checkNumber(argument++)));
                case 'd' -> write(out, format, Double.doubleToRawLongBits(stack.checkNumber(argument++)));
                case 'c', 's' -> writeString(out, format, argument++);
                case 'x' -> out.write(0);
                default -> format.applySetting();
            }
        }
        out.pushOn(stack);
        return 1;
    }

    /** Pushes the values, and then the position after them. */
    private int unpack() {
        StructFormat format = new StructFormat(stack.view(1));
        ByteBuffer data = stack.view(2);
        long at = (stack.type(3) <= LUA_TNIL ? 1 : (int) stack.checkNumber(3)) - 1L;
        if (at == -1) {
            throw new LuaError(3, "offset must be 1 or greater");
        }
        int base = stack.top();
        while (format.next()) {
            at += format.padding(at);
            requireBytes(data, at, format.size());
            stack.reserve(0);
            at += read(format, data, (int) at, stack.top() > base);
        }
        stack.pushNumber(at + 1.0);
        return stack.top() - base;
    }

    private int size() {
        StructFormat format = new StructFormat(stack.view(1));
        long size = 0;
        while (format.next()) {
            char option = format.option();
            if (option == 's' || (option == 'c' && format.size() == 0)) {
                throw new LuaError(1, "option '" + (option == 's' ? "s" : "c0") + "' has no fixed size");
            }
            size += format.padding(size) + (long) format.size();
            if (option > 'z' || !Character.isLetterOrDigit(option)) {
                format.applySetting();
            }
        }
        stack.pushNumber((double) size);
        return 1;
    }

    /** Pushes the option's value, if it has one, and returns how many bytes that took. */
    private int read(StructFormat format, ByteBuffer data, int at, boolean hasPrevious) {
        switch (format.option()) {
            case 'b', 'h', 'i', 'l' -> {
                long bits = bits(format, data, at);
                long high = -1L << (8 * format.size() - 1);
                stack.pushNumber((double) ((bits & high) == 0 ? bits : bits | high));
            }
            case 'B', 'H', 'I', 'L', 'T' -> stack.pushNumber(unsigned(bits(format, data, at)));
            case 'f' -> stack.pushNumber(Float.intBitsToFloat((int) bits(format, data, at)));
            case 'd' -> stack.pushNumber(Double.longBitsToDouble(bits(format, data, at)));
            case 'c' -> {
                int length = format.size() > 0 ? format.size() : popLength(hasPrevious);
                requireBytes(data, at, length);
                stack.pushBytes(stack.copy(data, at, at + length));
                return length;
            }
            case 's' -> {
                int end = terminator(data, at);
                stack.pushBytes(stack.copy(data, at, end));
                return end + 1 - at;
            }
            case 'x' -> {}
            default -> format.applySetting();
        }
        return format.size();
    }

    private int popLength(boolean hasPrevious) {
        if (!hasPrevious || !stack.isNumber(-1)) {
            throw new LuaError("format 'c0' needs a previous size");
        }
        long length = truncate(stack.number(-1));
        stack.pop(1);
        return length < 0 ? -1 : (int) Math.min(length, Integer.MAX_VALUE);
    }

    private void writeString(Encoded out, StructFormat format, int argument) {
        byte[] string = Encoded.read(stack, argument);
        if (string.length < format.size()) {
            throw new LuaError(argument + 1, "string too short");
        }
        out.write(string, 0, format.size() == 0 ? string.length : format.size());
        if (format.option() == 's') {
            out.write(0);
        }
    }

    private static void write(Encoded out, StructFormat format, long bits) {
        byte[] bytes = new byte[format.size()];
        for (int i = 0; i < Math.min(bytes.length, Long.BYTES); i++) {
            bytes[format.placeOf(i)] = (byte) (bits >>> (8 * i));
        }
        out.write(bytes);
    }

    private static long bits(StructFormat format, ByteBuffer data, int at) {
        long bits = 0;
        for (int i = 0; i < Math.min(format.size(), Long.BYTES); i++) {
            bits |= (data.get(at + format.placeOf(i)) & 0xFFL) << (8 * i);
        }
        return bits;
    }

    /** Casts to 64 bits, signed or not, as C does on x86. */
    private static long truncate(double number) {
        if (number >= 0x1p63) {
            return number < 0x1p64 ? (long) (number - 0x1p63) | Long.MIN_VALUE : 0;
        }
        return Double.isNaN(number) ? Long.MIN_VALUE : (long) number;
    }

    private static double unsigned(long bits) {
        return bits >= 0 ? (double) bits : 2.0 * (bits >>> 1 | (bits & 1));
    }

    private static int terminator(ByteBuffer data, int start) {
        for (int at = start; at < data.capacity(); at++) {
            if (data.get(at) == 0) {
                return at;
            }
        }
        throw new LuaError("unfinished string in data");
    }

    private static void requireBytes(ByteBuffer data, long at, int length) {
        if (at < 0 || length < 0 || at + length > data.capacity()) {
            throw new LuaError(2, "data string too short");
        }
    }
}
