package dev.braidmq.amqp.wire;

import dev.braidmq.engine.message.TypedValue;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads and writes tables whose values keep their exact types. */
public final class TypedFields {
    private TypedFields() {}

    public static Map<String, TypedValue> readTable(WireReader in) {
        Map<String, TypedValue> fields = new LinkedHashMap<>();
        for (WireReader inner = in.nested(); inner.remaining() > 0; ) {
            fields.putIfAbsent(inner.shortString(), read(inner));
        }
        return fields;
    }

    /** Writes fields, but for those whose names are too long or that would make them take more than so many bytes. */
    public static void writeFields(WireWriter out, Map<String, TypedValue> fields, int maxBytes) {
        int start = out.sizeBytes();
        fields.forEach((name, value) -> {
            int before = out.sizeBytes();
            byte[] key = Text.encode(name);
            write(out.shortString(key), value);
            if (key.length > WireWriter.MAX_SHORT_STRING_BYTES || out.sizeBytes() - start > maxBytes) {
                out.truncate(before);
            }
        });
    }

    private static TypedValue read(WireReader in) {
        int code = in.peekOctet();
        if (code == 'F') {
            in.octet();
            return new TypedValue.Table(readTable(in));
        } else if (code == 'A') {
            in.octet();
            List<TypedValue> items = new ArrayList<>();
            for (WireReader inner = in.nested(); inner.remaining() > 0; ) {
                items.add(read(inner));
            }
            return new TypedValue.Array(items);
        }
        TypedValue.Type narrow = switch (code) {
            case 'b' -> TypedValue.Type.BYTE;
            case 'B' -> TypedValue.Type.UNSIGNED_BYTE;
            case 's' -> TypedValue.Type.SHORT;
            case 'u' -> TypedValue.Type.UNSIGNED_SHORT;
            case 'I' -> TypedValue.Type.INT;
            case 'i' -> TypedValue.Type.UNSIGNED_INT;
            case 'f' -> TypedValue.Type.FLOAT;
            case 'x' -> TypedValue.Type.BYTES;
            default -> null;
        };
        return narrow == null ? TypedValue.of(in.value()) : new TypedValue.Scalar(narrow, in.value());
    }

    private static void write(WireWriter out, TypedValue value) {
        if (value instanceof TypedValue.Table table) {
            out.octet('F').sized(() -> writeFields(out, table.fields(), Integer.MAX_VALUE));
        } else if (value instanceof TypedValue.Array array) {
            out.octet('A').sized(() -> array.items().forEach(item -> write(out, item)));
        } else {
            Value plain = value.plain();
            int whole = plain instanceof Value.Whole number ? (int) number.value() : 0;
            switch (((TypedValue.Scalar) value).type()) {
                case BYTE -> out.octet('b').octet(whole);
                case UNSIGNED_BYTE -> out.octet('B').octet(whole);
                case SHORT -> out.octet('s').shortInt(whole);
                case UNSIGNED_SHORT -> out.octet('u').shortInt(whole);
                case INT -> out.octet('I').integer(whole);
                case UNSIGNED_INT -> out.octet('i').integer(whole);
                case FLOAT -> out.octet('f').integer(Float.floatToRawIntBits((float) ((Value.Real) plain).value()));
                case BYTES -> out.octet('x').longString(plain.show());
                default -> out.value(plain);
            }
        }
    }
}
