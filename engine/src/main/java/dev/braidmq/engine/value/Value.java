package dev.braidmq.engine.value;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/** The value of a header, an argument or a policy key. Widths are forgotten, so an int equals the same long. */
public sealed interface Value {
    record Nothing() implements Value {}

    record Flag(boolean value) implements Value {}

    record Whole(long value) implements Value {}

    record Real(double value) implements Value {}

    record Decimal(BigDecimal value) implements Value {}

    /** Text or bytes, as {@link Text} decodes them. */
    record Chars(String value) implements Value {}

    record Time(long epochSeconds) implements Value {}

    record Array(List<Value> items) implements Value {}

    record Table(Map<String, Value> fields) implements Value {}

    /** Returns the value as a person would write it. */
    default String show() {
        if (this instanceof Chars chars) {
            return chars.value;
        } else if (this instanceof Whole whole) {
            return Long.toString(whole.value);
        } else if (this instanceof Flag flag) {
            return Boolean.toString(flag.value);
        } else if (this instanceof Real real) {
            return Double.toString(real.value);
        } else if (this instanceof Decimal decimal) {
            return decimal.value.toString();
        } else if (this instanceof Time time) {
            return Long.toString(time.epochSeconds);
        } else if (this instanceof Array array) {
            return array.items.stream().map(Value::show).toList().toString();
        } else if (this instanceof Table table) {
            return table.fields.entrySet().stream()
                    .map(field -> field.getKey() + "=" + field.getValue().show())
                    .sorted()
                    .toList()
                    .toString();
        }
        return "void";
    }
}
