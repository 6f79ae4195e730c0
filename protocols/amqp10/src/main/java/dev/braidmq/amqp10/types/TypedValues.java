package dev.braidmq.amqp10.types;

import dev.braidmq.engine.message.TypedValue;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Converts values to and from those of AMQP 0-9-1's tables, as RabbitMQ does. */
public final class TypedValues {
    public static final String UUID_PREFIX = "urn:uuid:";

    /** RabbitMQ takes a longer text to be binary. */
    private static final int MAX_STRING_BYTES = 4096;

    private TypedValues() {}

    /** Returns a value as a table holds it, or null for a decimal, a character or a described value, which none can. */
    public static @Nullable TypedValue read(Encoded value) {
        return switch (value.kind()) {
            case NULL -> TypedValue.of(new Value.Nothing());
            case BOOLEAN -> TypedValue.of(new Value.Flag(value.isTrue()));
            case UBYTE -> whole(TypedValue.Type.UNSIGNED_BYTE, value);
            case USHORT -> whole(TypedValue.Type.UNSIGNED_SHORT, value);
            case UINT -> whole(TypedValue.Type.UNSIGNED_INT, value);
            case BYTE -> whole(TypedValue.Type.BYTE, value);
            case SHORT -> whole(TypedValue.Type.SHORT, value);
            case INT -> whole(TypedValue.Type.INT, value);
            case LONG, ULONG -> whole(TypedValue.Type.LONG, value);
            case FLOAT -> new TypedValue.Scalar(TypedValue.Type.FLOAT, new Value.Real(value.real()));
            case DOUBLE -> TypedValue.of(new Value.Real(value.real()));
            case TIMESTAMP -> TypedValue.of(new Value.Time(value.number() / 1000));
            case UUID -> TypedValue.of(new Value.Chars(UUID_PREFIX + value.uuid()));
            case BINARY, STRING, SYMBOL -> TypedValue.of(new Value.Chars(value.text()));
            case LIST, ARRAY ->
                new TypedValue.Array(value.items().stream()
                        .map(TypedValues::read)
                        .filter(Objects::nonNull)
                        .toList());
            case MAP -> new TypedValue.Table(readFields(value));
            case DECIMAL, CHAR, DESCRIBED -> null;
        };
    }

    /** Returns the entries of a map that a table can hold. */
    public static Map<String, TypedValue> readFields(Encoded map) {
        Map<String, TypedValue> fields = new LinkedHashMap<>();
        map.forEach((key, value) -> {
            TypedValue typed = key.kind().isText() ? read(value) : null;
            if (typed != null) {
                fields.putIfAbsent(key.text(), typed);
            }
        });
        return fields;
    }

    /** Does the same, and forgets their widths. */
    public static Map<String, Value> readPlainFields(Encoded map) {
        return new TypedValue.Table(readFields(map)).plain().fields();
    }

    public static void write(TypeWriter out, TypedValue value) {
        if (value instanceof TypedValue.Table table) {
            int start = out.begin();
            table.fields().forEach((name, field) -> write(out.symbol(name), field));
            out.endMap(start, table.fields().size());
        } else if (value instanceof TypedValue.Array array) {
            int start = out.begin();
            array.items().forEach(item -> write(out, item));
            out.endList(start, array.items().size());
        } else {
            writeScalar(out, ((TypedValue.Scalar) value).type(), value.plain());
        }
    }

    private static void writeScalar(TypeWriter out, TypedValue.Type type, Value value) {
        if (value instanceof Value.Whole whole) {
            out.number(kindOfWhole(type), whole.value());
        } else if (value instanceof Value.Real real) {
            out.real(type == TypedValue.Type.FLOAT ? Kind.FLOAT : Kind.DOUBLE, real.value());
        } else if (value instanceof Value.Flag flag) {
            out.flag(flag.value());
        } else if (value instanceof Value.Time time) {
            out.number(Kind.TIMESTAMP, time.epochSeconds() * 1000);
        } else if (value instanceof Value.Nothing) {
            out.nothing();
        } else if (type != TypedValue.Type.BYTES && passesForString(value.show())) {
            out.string(value.show());
        } else {
            out.binary(Text.encode(value.show()));
        }
    }

    private static Kind kindOfWhole(TypedValue.Type type) {
        return switch (type) {
            case BYTE -> Kind.BYTE;
            case UNSIGNED_BYTE -> Kind.UBYTE;
            case SHORT -> Kind.SHORT;
            case UNSIGNED_SHORT -> Kind.USHORT;
            case INT -> Kind.INT;
            case UNSIGNED_INT -> Kind.UINT;
            default -> Kind.LONG;
        };
    }

    /** Whether some bytes are UTF-8 and have no zero among them. */
    public static boolean isCleanText(String decoded) {
        return decoded.codePoints().noneMatch(point -> point == 0 || Character.getType(point) == Character.SURROGATE);
    }

    private static boolean passesForString(String decoded) {
        return isCleanText(decoded) && Text.encode(decoded).length <= MAX_STRING_BYTES;
    }

    private static TypedValue whole(TypedValue.Type type, Encoded value) {
        return new TypedValue.Scalar(type, new Value.Whole(value.number()));
    }
}
