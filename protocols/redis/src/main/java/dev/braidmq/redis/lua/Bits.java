package dev.braidmq.redis.lua;

import java.util.HexFormat;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** The {@code bit} library: operations on signed 32-bit integers. */
final class Bits {
    /** Adding this rounds a double, and leaves the integer in its low bits. */
    private static final double ROUNDER = 0x1.8p52;

    private static final int HEX_DIGITS = 8;

    private final Stack stack;

    Bits(Stack stack) {
        this.stack = stack;
    }

    void defineIn(Library library) {
        library.define("tobit", () -> apply(x -> x));
        library.define("bnot", () -> apply(x -> ~x));
        library.define("bswap", () -> apply(Integer::reverseBytes));
        library.define("lshift", () -> apply(x -> x << bits(2)));
        library.define("rshift", () -> apply(x -> x >>> bits(2)));
        library.define("arshift", () -> apply(x -> x >> bits(2)));
        library.define("rol", () -> apply(x -> Integer.rotateLeft(x, bits(2))));
        library.define("ror", () -> apply(x -> Integer.rotateRight(x, bits(2))));
        library.define("band", () -> fold((x, y) -> x & y));
        library.define("bor", () -> fold((x, y) -> x | y));
        library.define("bxor", () -> fold((x, y) -> x ^ y));
        library.define("tohex", this::toHex);
    }

    private int apply(IntUnaryOperator operator) {
        stack.pushNumber(operator.applyAsInt(bits(1)));
        return 1;
    }

    private int fold(IntBinaryOperator operator) {
        int result = bits(1);
        for (int i = stack.top(); i > 1; i--) {
            result = operator.applyAsInt(result, bits(i));
        }
        stack.pushNumber(result);
        return 1;
    }

    private int toHex() {
        long digits = stack.top() < 2 ? HEX_DIGITS : bits(2);
        HexFormat format = digits < 0 ? HexFormat.of().withUpperCase() : HexFormat.of();
        stack.pushText(format.toHexDigits(bits(1), (int) Math.min(HEX_DIGITS, Math.abs(digits))));
        return 1;
    }

    private int bits(int index) {
        return (int) Double.doubleToRawLongBits(stack.checkNumber(index) + ROUNDER);
    }
}
