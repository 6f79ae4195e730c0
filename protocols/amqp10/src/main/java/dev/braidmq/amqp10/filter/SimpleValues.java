package dev.braidmq.amqp10.filter;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.engine.value.Text;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The values that filters work with: a Boolean, a BigInteger, a finite Double, a String for any kind of text or bytes, and
 * null for what is unknown.
 */
final class SimpleValues {
    private SimpleValues() {}

    static @Nullable Object of(Encoded value) {
        return switch (value.kind()) {
            case BOOLEAN -> value.isTrue();
            case ULONG -> new BigInteger(Long.toUnsignedString(value.number()));
            case UBYTE, USHORT, UINT, BYTE, SHORT, INT, LONG, TIMESTAMP -> BigInteger.valueOf(value.number());
            case FLOAT, DOUBLE -> finite(value.real());
            case STRING, SYMBOL, BINARY, UUID -> value.text();
            default -> null;
        };
    }

    /** Numbers are equal whatever their types. */
    static boolean areEqual(Object left, @Nullable Object right) {
        return (left instanceof Number one && right instanceof Number other)
                ? compare(one, other) == 0
                : left.equals(right);
    }

    /** Whether two values are in an order. Only two numbers or two texts can be. */
    static boolean areOrdered(Object left, Object right, IntPredicate order) {
        if (left instanceof Number one && right instanceof Number other) {
            return order.test(compare(one, other));
        }
        return left instanceof String one
                && right instanceof String other
                && order.test(Arrays.compareUnsigned(Text.encode(one), Text.encode(other)));
    }

    /** Applies one of the operators {@code + - * / %}. A division always gives a Double. */
    static @Nullable Object calculate(@Nullable Object left, char operator, @Nullable Object right) {
        if (left instanceof BigInteger one && right instanceof BigInteger other && operator != '/') {
            return switch (operator) {
                case '+' -> one.add(other);
                case '-' -> one.subtract(other);
                case '*' -> one.multiply(other);
                default -> other.signum() == 0 ? null : one.remainder(other);
            };
        } else if (left instanceof Number one && right instanceof Number other) {
            return switch (operator) {
                case '+' -> finite(one.doubleValue() + other.doubleValue());
                case '-' -> finite(one.doubleValue() - other.doubleValue());
                case '*' -> finite(one.doubleValue() * other.doubleValue());
                case '/' -> finite(one.doubleValue() / other.doubleValue());
                default -> null;
            };
        }
        return null;
    }

    static @Nullable Double finite(double value) {
        return Double.isFinite(value) ? value : null;
    }

    private static int compare(Number left, Number right) {
        if (left instanceof BigInteger one && right instanceof BigInteger other) {
            return one.compareTo(other);
        }
        // Adding zero makes a negative zero positive.
        return Double.compare(left.doubleValue() + 0.0, right.doubleValue() + 0.0);
    }
}
