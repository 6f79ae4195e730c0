package dev.braidmq.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.braidmq.engine.value.Text;
import dev.braidmq.rocketmq.filter.Filter;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** Any text is a filter that keeps its promises, or is refused in words that are safe to show. */
class FilterFuzzTest {
    /** The input is an expression and then the values of properties, each after a zero byte. */
    @FuzzTest
    void textIsAFilterOrIsRefused(byte[] input) {
        String[] parts = new String(input, UTF_8).split("\0", -1);
        Function<String, String> property = name -> {
            int index = Math.floorMod(name.hashCode(), parts.length);
            return index == 0 ? null : parts[index];
        };

        Filter tags = parse("TAG", parts[0]);
        String tag = property.apply("TAGS");
        if (tags != null && tags.matches(property)) {
            assertTrue(tags.mayMatchTagHash(tag == null ? 0 : tag.hashCode()));
        }

        Filter sql = parse("SQL92", parts[0]);
        if (sql == null) {
            return;
        }
        AtomicInteger reads = new AtomicInteger();
        boolean matches = sql.matches(name -> {
            reads.incrementAndGet();
            return property.apply(name);
        });
        assertTrue(reads.get() <= sql.cost() && sql.cost() <= Filter.MAX_COST);
        // The line end closes a comment. Either may be refused for passing a bound.
        Filter negated = parse("SQL92", "NOT (" + parts[0] + "\n)");
        assertFalse(negated != null && negated.matches(property) && matches);
        Filter doubled = parse("SQL92", "(" + parts[0] + "\n) AND (" + parts[0] + "\n)");
        if (doubled != null) {
            assertEquals(matches, doubled.matches(property));
        }
    }

    private static Filter parse(String type, String expression) {
        try {
            return Filter.parse(type, expression);
        } catch (IllegalArgumentException refusal) {
            assertEquals(IllegalArgumentException.class, refusal.getClass());
            assertEquals(Text.printable(refusal.getMessage()), refusal.getMessage());
            return null;
        }
    }
}
