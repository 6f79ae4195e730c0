package dev.braidmq.redis.lua;

import java.nio.ByteBuffer;

/** Reads a format of the {@code struct} library, one option at a time. Sizes and order are those of Redis on x86-64. */
final class StructFormat {
    private static final int MAX_INTEGER_BYTES = 32;

    private final ByteBuffer text;
    private boolean bigEndian;
    private int maxAlignment = 1;
    private char option;
    private int size;

    StructFormat(ByteBuffer text) {
        this.text = text;
    }

    /** Moves to the next option, if there is one. */
    boolean next() {
        option = peek();
        if (option == 0) {
            return false;
        }
        text.get();
        size = switch (option) {
            case 'b', 'B', 'x' -> 1;
            case 'h', 'H' -> Short.BYTES;
            case 'f' -> Float.BYTES;
            case 'l', 'L', 'T', 'd' -> Long.BYTES;
            case 'i', 'I' -> integerSize();
            case 'c' -> number(1);
            default -> 0;
        };
        return true;
    }

    char option() {
        return option;
    }

    /** Returns 0 if the option has no size, or one that depends on the value. */
    int size() {
        return size;
    }

    /** Returns how many bytes go before this option's value, if the one before it ended at an offset. */
    int padding(long offset) {
        int alignment = Math.min(size, maxAlignment);
        return size == 0 || option == 'c' ? 0 : (alignment - ((int) offset & (alignment - 1))) & (alignment - 1);
    }

    /** Returns where in this option's value a byte lies, counted from the least significant. */
    int placeOf(int significance) {
        return bigEndian ? size - 1 - significance : significance;
    }

    /** Obeys an option that stands for no value. */
    void applySetting() {
        switch (option) {
            case ' ' -> {}
            case '<', '>' -> bigEndian = option == '>';
            case '!' -> {
                maxAlignment = number(Long.BYTES);
                if (Integer.bitCount(maxAlignment) != 1) {
                    throw new LuaError("alignment " + maxAlignment + " is not a power of 2");
                }
            }
            default -> throw new LuaError(1, "invalid format option '" + option + "'");
        }
    }

    private int integerSize() {
        int bytes = number(Integer.BYTES);
        if (bytes > MAX_INTEGER_BYTES) {
            throw new LuaError("integral size " + bytes + " is larger than limit of " + MAX_INTEGER_BYTES);
        }
        return bytes;
    }

    private int number(int otherwise) {
        long number = isAtDigit() ? 0 : otherwise;
        while (isAtDigit()) {
            number = 10 * number + (text.get() - '0');
            if (number > Integer.MAX_VALUE) {
                throw new LuaError("integral size overflow");
            }
        }
        return (int) number;
    }

    private boolean isAtDigit() {
        return peek() >= '0' && peek() <= '9';
    }

    private char peek() {
        return text.hasRemaining() ? (char) (text.get(text.position()) & 0xFF) : 0;
    }
}
