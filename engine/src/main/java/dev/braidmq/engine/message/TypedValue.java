package dev.braidmq.engine.message;

import dev.braidmq.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A header's value with its exact type, which a {@link Value} forgets. It is how a header crosses between protocols. */
public sealed interface TypedValue {
    /** The types that both versions of AMQP have. */
    enum Type {
        NULL,
        BOOLEAN,
        BYTE,
        UNSIGNED_BYTE,
        SHORT,
        UNSIGNED_SHORT,
        INT,
        UNSIGNED_INT,
        LONG,
        FLOAT,
        DOUBLE,
        DECIMAL,
        /** Meant to be UTF-8, but it may be any bytes. */
        TEXT,
        BYTES,
        TIMESTAMP
    }

    record Scalar(Type type, Value plain) implements TypedValue {}

    record Array(List<TypedValue> items) implements TypedValue {
        @Override
        public Value plain() {
            return new Value.Array(items.stream().map(TypedValue::plain).toList());
        }
    }

    record Table(Map<String, TypedValue> fields) implements TypedValue {
        @Override
        public Value.Table plain() {
            Map<String, Value> plain = new LinkedHashMap<>();
            fields.forEach((name, value) -> plain.put(name, value.plain()));
            return new Value.Table(plain);
        }
    }

    Value plain();

    /** Gives a value the widest type of its kind. */
    static TypedValue of(Value value) {
        if (value instanceof Value.Array array) {
            return new Array(array.items().stream().map(TypedValue::of).toList());
        } else if (value instanceof Value.Table table) {
            return new Table(allOf(table.fields()));
        }
        return new Scalar(widestType(value), value);
    }

    static Map<String, TypedValue> allOf(Map<String, Value> values) {
        Map<String, TypedValue> typed = new LinkedHashMap<>();
        values.forEach((name, value) -> typed.put(name, of(value)));
        return typed;
    }

    private static Type widestType(Value value) {
        if (value instanceof Value.Chars) {
            return Type.TEXT;
        } else if (value instanceof Value.Whole) {
            return Type.LONG;
        } else if (value instanceof Value.Flag) {
            return Type.BOOLEAN;
        } else if (value instanceof Value.Real) {
            return Type.DOUBLE;
        } else if (value instanceof Value.Decimal) {
            return Type.DECIMAL;
        }
        return value instanceof Value.Time ? Type.TIMESTAMP : Type.NULL;
    }
}
