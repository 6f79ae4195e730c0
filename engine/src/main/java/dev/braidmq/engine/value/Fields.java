package dev.braidmq.engine.value;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How records hold text and values.
 *
 * <pre>
 * text   bytes
 * texts  a count, then each text
 * table  a count, then each key as text and its value
 * value  a number for its kind, then: 0 nothing; 1 a flag; 2 a whole number; 3 the bits of a double;
 *        4 a decimal as text; 5 text; 6 seconds since 1970; 7 a count and that many values; 8 a table
 * </pre>
 */
public final class Fields {

    private Fields() {}

    public static void writeText(FieldWriter out, String text) {
        out.bytes(Text.encode(text));
    }

    public static String readText(FieldReader in) {
        return Text.decode(in.bytes());
    }

    public static void writeTexts(FieldWriter out, List<String> texts) {
        out.number(texts.size());
        for (int i = 0; i < texts.size(); i++) {
            writeText(out, texts.get(i));
        }
    }

    public static List<String> readTexts(FieldReader in) {
        return in.list(Fields::readText);
    }

    public static void writeTable(FieldWriter out, Map<String, Value> table) {
        out.number(table.size());
        table.forEach((key, value) -> {
            writeText(out, key);
            writeValue(out, value);
        });
    }

    public static Map<String, Value> readTable(FieldReader in) {
        Map<String, Value> table = new LinkedHashMap<>();
        for (int count = in.count(); count > 0; count--) {
            table.put(readText(in), readValue(in));
        }
        return table.isEmpty() ? Map.of() : Collections.unmodifiableMap(table);
    }

    private static void writeValue(FieldWriter out, Value value) {
        if (value instanceof Value.Flag flag) {
            out.number(1).flag(flag.value());
        } else if (value instanceof Value.Whole whole) {
            out.number(2).number(whole.value());
        } else if (value instanceof Value.Real real) {
            out.number(3).number(Double.doubleToLongBits(real.value()));
        } else if (value instanceof Value.Decimal decimal) {
            writeText(out.number(4), decimal.value().toString());
        } else if (value instanceof Value.Chars chars) {
            writeText(out.number(5), chars.value());
        } else if (value instanceof Value.Time time) {
            out.number(6).number(time.epochSeconds());
        } else if (value instanceof Value.Array array) {
            out.number(7).number(array.items().size());
            array.items().forEach(item -> writeValue(out, item));
        } else if (value instanceof Value.Table table) {
            writeTable(out.number(8), table.fields());
        } else {
            out.number(0);
        }
    }

    private static Value readValue(FieldReader in) {
        int kind = in.integer();
        return switch (kind) {
            case 0 -> new Value.Nothing();
            case 1 -> new Value.Flag(in.flag());
            case 2 -> new Value.Whole(in.number());
            case 3 -> new Value.Real(Double.longBitsToDouble(in.number()));
            case 4 -> new Value.Decimal(new BigDecimal(readText(in)));
            case 5 -> new Value.Chars(readText(in));
            case 6 -> new Value.Time(in.number());
            case 7 -> new Value.Array(in.list(Fields::readValue));
            case 8 -> new Value.Table(readTable(in));
            default -> throw new IllegalArgumentException("unknown kind of value " + kind);
        };
    }

    public static void writeNumbers(FieldWriter out, List<Long> numbers) {
        out.number(numbers.size());
        numbers.forEach(out::number);
    }

    public static List<Long> readNumbers(FieldReader in) {
        return in.list(FieldReader::number);
    }

    public static void writeOptionalText(FieldWriter out, @Nullable String text) {
        out.flag(text != null);
        if (text != null) {
            writeText(out, text);
        }
    }

    public static @Nullable String readOptionalText(FieldReader in) {
        return in.flag() ? readText(in) : null;
    }
}
