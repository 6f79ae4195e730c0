package dev.braidmq.rocketmq.filter;

import dev.braidmq.engine.pattern.SqlLogic;
import java.util.List;
import java.util.NavigableSet;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A part of an SQL92 expression. Each is worked out at most once for a message, from left to right. */
sealed interface Term {
    /** Returns one of the {@link Values}. */
    @Nullable
    Object value(Function<String, @Nullable String> property);

    /** A term that is true, false or unknown. */
    sealed interface Condition extends Term {
        @Override
        @Nullable
        Boolean value(Function<String, @Nullable String> property);
    }

    /** A number or a string. */
    record Literal(Object constant) implements Term {
        @Override
        public Object value(Function<String, @Nullable String> property) {
            return constant;
        }
    }

    /** TRUE, FALSE or NULL. */
    record Truth(@Nullable Boolean constant) implements Condition {
        @Override
        public @Nullable Boolean value(Function<String, @Nullable String> property) {
            return constant;
        }
    }

    record Property(String name) implements Term {
        @Override
        public @Nullable String value(Function<String, @Nullable String> property) {
            return property.apply(name);
        }
    }

    /** A property that stands alone as a condition. It is text, so it is never true. */
    record Bare(Property subject) implements Condition {
        @Override
        public @Nullable Boolean value(Function<String, @Nullable String> property) {
            return subject.value(property) == null ? null : Boolean.FALSE;
        }
    }

    record Minus(Term operand) implements Term {
        @Override
        public @Nullable Number value(Function<String, @Nullable String> property) {
            return Values.negated(operand.value(property));
        }
    }

    record Not(Condition operand) implements Condition {
        @Override
        public @Nullable Boolean value(Function<String, @Nullable String> property) {
            return SqlLogic.not(operand.value(property));
        }
    }

    /** A run of ORs, which a true operand decides, or of ANDs, which a false one does. */
    record Junction(boolean decisive, List<Condition> operands) implements Condition {
        @Override
        public @Nullable Boolean value(Function<String, @Nullable String> property) {
            return SqlLogic.junction(decisive, operands, operand -> operand.value(property));
        }
    }

    record Equal(Term left, Term right) implements Condition {
        @Override
        public @Nullable Boolean value(Function<String, @Nullable String> property) {
            return Values.equal(left.value(property), right.value(property));
        }
    }

    record Ordered(Term left, IntPredicate order, Term right) implements Condition {
        @Override
        public @Nullable Boolean value(Function<String, @Nullable String> property) {
            Object value = left.value(property);
            return value == null ? null : Values.ordered(value, right.value(property), order);
        }
    }

    record Between(Term subject, Term low, Term high) implements Condition {
        @Override
        public @Nullable Boolean value(Function<String, @Nullable String> property) {
            Object value = subject.value(property);
            if (value == null) {
                return null;
            }
            Boolean above = Values.ordered(value, low.value(property), order -> order >= 0);
            if (Boolean.FALSE.equals(above)) {
                return false;
            }
            Boolean below = Values.ordered(value, high.value(property), order -> order <= 0);
            return Boolean.TRUE.equals(below) ? above : below;
        }
    }

    record In(Property subject, NavigableSet<String> texts) implements Condition {
        @Override
        public @Nullable Boolean value(Function<String, @Nullable String> property) {
            String value = subject.value(property);
            return value == null ? null : texts.contains(value);
        }
    }

    /** CONTAINS and its kin. With or without NOT, they are false for a missing value and for an empty search. */
    record Search(Term subject, BiPredicate<String, String> finds, String text) implements Condition {
        @Override
        public Boolean value(Function<String, @Nullable String> property) {
            return !text.isEmpty() && subject.value(property) instanceof String value && finds.test(value, text);
        }
    }
}
