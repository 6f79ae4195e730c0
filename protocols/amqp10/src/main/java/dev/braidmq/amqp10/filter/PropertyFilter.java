package dev.braidmq.amqp10.filter;

import dev.braidmq.amqp10.message.Field;
import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the filter expressions that give values for fields of the properties, or for application properties. All must match. */
final class PropertyFilter {
    private static final int MAX_FIELDS = 16;

    private PropertyFilter() {}

    /** Reads one for the properties section, or throws IllegalArgumentException. */
    static Predicate<Candidate> ofProperties(Encoded map) {
        return allOf(map, (key, reference) -> {
            Field field = Field.ALL.stream()
                    .filter(one -> key.kind() == Kind.SYMBOL && key.is(one.label()) && one.has(reference.kind()))
                    .findAny()
                    .orElseThrow(() -> new IllegalArgumentException(
                            "each key must be a symbol that names a property, with a value of that property's type"));
            Predicate<@Nullable Object> test = testFor(reference);
            return message -> test.test(message.property(field));
        });
    }

    /** Does the same for the application properties. A null matches any value. */
    static Predicate<Candidate> ofApplicationProperties(Encoded map) {
        return allOf(map, (key, reference) -> {
            if (key.kind() != Kind.STRING) {
                throw new IllegalArgumentException("each key must be a string");
            }
            String name = key.text();
            if (reference.isNull()) {
                return message -> message.hasApplicationProperty(name);
            }
            Predicate<@Nullable Object> test = testFor(reference);
            return message -> test.test(message.applicationProperty(name));
        });
    }

    private static Predicate<Candidate> allOf(Encoded map, BiFunction<Encoded, Encoded, Predicate<Candidate>> entry) {
        if (map.kind() != Kind.MAP || map.count() == 0 || map.count() > 2 * MAX_FIELDS) {
            throw new IllegalArgumentException("it must be a map of 1 to " + MAX_FIELDS + " fields");
        }
        List<Predicate<Candidate>> tests = new ArrayList<>();
        map.forEach((key, reference) -> tests.add(entry.apply(key, reference)));
        return tests.stream().reduce(Predicate::and).orElseThrow();
    }

    private static Predicate<@Nullable Object> testFor(Encoded reference) {
        Object wanted = SimpleValues.of(reference);
        if (wanted == null) {
            throw new IllegalArgumentException(
                    "no property can match a value of type " + reference.kind().label());
        } else if (reference.kind() == Kind.STRING && wanted instanceof String text && text.startsWith("&")) {
            return testForModified(text);
        }
        return value -> SimpleValues.areEqual(wanted, value);
    }

    private static Predicate<@Nullable Object> testForModified(String reference) {
        if (reference.startsWith("&&")) {
            return reference.substring(1)::equals;
        } else if (!reference.startsWith("&p:") && !reference.startsWith("&s:")) {
            throw new IllegalArgumentException(
                    "a string that begins with & must begin with &p: for a prefix, &s: for a suffix, or &&");
        }
        boolean isPrefix = reference.startsWith("&p:");
        String affix = reference.substring("&p:".length());
        return value -> value instanceof String text && (isPrefix ? text.startsWith(affix) : text.endsWith(affix));
    }
}
