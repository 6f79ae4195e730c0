package dev.braidmq.admin.management;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.engine.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/**
 * Notes which of an exported binding's arguments are timestamps or decimals. JSON makes plain numbers of both, and a
 * headers exchange would match those to other messages.
 */
final class ArgumentTypes {
    private static final String FIELD = "braid_types";
    private static final String TIMESTAMP = "timestamp";
    private static final String DECIMAL = "decimal:";

    private ArgumentTypes() {}

    /** Adds the field to a binding's row, if its arguments need it. */
    static ObjectNode note(ObjectNode row, Map<String, Value> arguments) {
        mapLeaves(JsonPointer.empty(), arguments, (place, value) -> {
            if (value instanceof Value.Time) {
                row.withObjectProperty(FIELD).put(place, TIMESTAMP);
            } else if (value instanceof Value.Decimal decimal) {
                row.withObjectProperty(FIELD)
                        .put(place, DECIMAL + decimal.value().scale());
            }
            return value;
        });
        return row;
    }

    /** Returns a binding's arguments, with the types that were noted. */
    static Map<String, Value> read(Form binding) {
        Map<String, Value> types = binding.table(FIELD);
        return mapLeaves(JsonPointer.empty(), binding.table("arguments"), (place, value) -> {
            Value type = types.get(place);
            return type == null ? value : convert(value, type.show());
        });
    }

    private static Value convert(Value value, String type) {
        if (type.equals(TIMESTAMP) && value instanceof Value.Whole seconds) {
            return new Value.Time(seconds.value());
        } else if (type.matches(DECIMAL + "\\d{1,3}")
                && (value instanceof Value.Whole || value instanceof Value.Real)) {
            int places = Integer.parseInt(type.substring(DECIMAL.length()));
            return new Value.Decimal(new BigDecimal(value.show()).setScale(places, RoundingMode.HALF_EVEN));
        }
        throw Form.invalid(FIELD, "an object that gives numbers the type timestamp or decimal:PLACES");
    }

    private static Map<String, Value> mapLeaves(
            JsonPointer place, Map<String, Value> table, BiFunction<String, Value, Value> leaf) {
        Map<String, Value> mapped = new LinkedHashMap<>();
        table.forEach((key, value) -> mapped.put(key, mapLeaves(place.appendProperty(key), value, leaf)));
        return mapped;
    }

    private static Value mapLeaves(JsonPointer place, Value value, BiFunction<String, Value, Value> leaf) {
        if (value instanceof Value.Table table) {
            return new Value.Table(mapLeaves(place, table.fields(), leaf));
        } else if (value instanceof Value.Array array) {
            return new Value.Array(IntStream.range(0, array.items().size())
                    .mapToObj(index ->
                            mapLeaves(place.appendIndex(index), array.items().get(index), leaf))
                    .toList());
        }
        return leaf.apply(place.toString(), value);
    }
}
