package dev.braidmq.rocketmq.filter;

import dev.braidmq.engine.pattern.SqlTokens.Kind;
import dev.braidmq.rocketmq.filter.Term.Condition;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/**
 * RocketMQ's grammar. NOT binds tighter than in SQL, so {@code NOT a = 1} compares {@code NOT a} with 1.
 *
 * <pre>
 * or         = and { OR and }
 * and        = equality { AND equality }
 * equality   = comparison { ( "=" | "&lt;&gt;" ) comparison | IS [ NOT ] NULL }
 * comparison = unary { ( "&lt;" | "&lt;=" | "&gt;" | "&gt;=" ) unary
 *                    | [ NOT ] BETWEEN unary AND unary
 *                    | [ NOT ] IN "(" string { "," string } ")"
 *                    | [ NOT ] ( CONTAINS | STARTSWITH | ENDSWITH ) string }
 * unary      = ( "+" | "-" | NOT ) unary | "(" or ")" | name | string | number | TRUE | FALSE | NULL
 * </pre>
 *
 * RocketMQ stops reading at the first token that does not fit, and so drops half of a mistyped filter. This refuses it.
 */
final class SqlParser {
    static final int MAX_NESTING = 64;
    private static final Term NULL = new Term.Truth(null);

    private final Tokens tokens;
    private int nesting;
    private int cost;

    private SqlParser(String text) {
        tokens = new Tokens(text);
    }

    static SqlFilter parse(String text) {
        SqlParser parser = new SqlParser(text);
        Term whole = parser.or();
        if (parser.tokens.kind() != Kind.END) {
            throw parser.tokens.error("expected AND, OR, a comparison or the end; there is no LIKE and no arithmetic");
        }
        return new SqlFilter(parser.condition(whole), parser.cost);
    }

    private Term or() {
        return junction("OR", () -> junction("AND", this::equality));
    }

    private Term junction(String word, Supplier<Term> operand) {
        Term first = operand.get();
        if (!tokens.at(word)) {
            return first;
        }
        List<Condition> operands = new ArrayList<>(List.of(condition(first)));
        while (tokens.skip(word)) {
            operands.add(condition(operand.get()));
        }
        return new Term.Junction(word.equals("OR"), List.copyOf(operands));
    }

    private Term equality() {
        Term left = comparison();
        while (true) {
            if (tokens.skip("=")) {
                left = equal(left, comparison());
            } else if (tokens.skip("<>")) {
                left = new Term.Not(equal(left, comparison()));
            } else if (tokens.skip("IS")) {
                boolean not = tokens.skip("NOT");
                tokens.require("NULL");
                charge(1);
                left = negatedIf(not, new Term.Equal(left, NULL));
            } else {
                return left;
            }
        }
    }

    private Condition equal(Term left, Term right) {
        if (left.equals(NULL) || right.equals(NULL)) {
            throw tokens.error("nothing equals NULL; use IS NULL or IS NOT NULL");
        }
        if (left instanceof Term.Truth && right instanceof Term.Literal) {
            throw tokens.error("TRUE and FALSE cannot be compared with a number or a string");
        }
        return new Term.Equal(left, right);
    }

    private Term comparison() {
        Term left = unary();
        while (true) {
            boolean not = tokens.skip("NOT");
            if (tokens.skip("BETWEEN")) {
                left = between(not, numeric(left));
            } else if (tokens.skip("IN")) {
                left = negatedIf(not, in(left));
            } else if (tokens.skip("CONTAINS")) {
                String text = string();
                // A search may begin to compare at every character of the property.
                charge(text.length());
                left = search(not, left, String::contains, text);
            } else if (tokens.skip("STARTSWITH")) {
                left = search(not, left, String::startsWith, string());
            } else if (tokens.skip("ENDSWITH")) {
                left = search(not, left, String::endsWith, string());
            } else if (not) {
                throw tokens.error("expected BETWEEN, IN, CONTAINS, STARTSWITH or ENDSWITH");
            } else if (tokens.skip("<")) {
                left = ordered(left, order -> order < 0);
            } else if (tokens.skip("<=")) {
                left = ordered(left, order -> order <= 0);
            } else if (tokens.skip(">")) {
                left = ordered(left, order -> order > 0);
            } else if (tokens.skip(">=")) {
                left = ordered(left, order -> order >= 0);
            } else {
                return left;
            }
        }
    }

    private Condition ordered(Term left, IntPredicate order) {
        return new Term.Ordered(numeric(left), order, numeric(unary()));
    }

    private Condition between(boolean not, Term subject) {
        Term low = numeric(unary());
        tokens.require("AND");
        Term high = numeric(unary());
        if (!not
                && low instanceof Term.Literal from
                && high instanceof Term.Literal to
                && Values.compare(from.constant(), to.constant()) > 0) {
            throw tokens.error("BETWEEN takes the lower bound first");
        }
        return negatedIf(not, new Term.Between(subject, low, high));
    }

    private Condition in(Term left) {
        if (!(left instanceof Term.Property subject)) {
            throw tokens.error("IN needs a property on its left");
        }
        NavigableSet<String> texts = new TreeSet<>();
        tokens.require("(");
        do {
            texts.add(string());
        } while (tokens.skip(","));
        tokens.require(")");
        return new Term.In(subject, texts);
    }

    private Condition search(boolean not, Term subject, BiPredicate<String, String> finds, String text) {
        charge(1);
        return new Term.Search(subject, not ? finds.negate() : finds, text);
    }

    private Term unary() {
        if (tokens.skip("(")) {
            Term inner = nested(this::or);
            tokens.require(")");
            return inner;
        }
        if (tokens.skip("+")) {
            return nested(this::unary);
        }
        charge(1);
        if (tokens.skip("-")) {
            return new Term.Minus(nested(this::unary));
        }
        if (tokens.skip("NOT")) {
            return new Term.Not(condition(nested(this::unary)));
        }
        if (tokens.at("TRUE") || tokens.at("FALSE")) {
            return new Term.Truth(Boolean.valueOf(tokens.take()));
        }
        if (tokens.skip("NULL")) {
            return NULL;
        }
        return switch (tokens.kind()) {
            case NAME -> new Term.Property(tokens.take());
            case STRING -> new Term.Literal(tokens.take());
            case INTEGER -> integer(tokens.take());
            case DECIMAL -> decimal(tokens.take());
            case SYMBOL, BINARY, END -> throw tokens.error("expected a property or a value");
        };
    }

    private Term integer(String text) {
        try {
            long value = Long.parseLong(text.replace("l", "").replace("L", ""));
            return value == (int) value ? new Term.Literal((int) value) : new Term.Literal(value);
        } catch (NumberFormatException e) {
            throw tokens.error("a whole number must fit in 64 bits");
        }
    }

    private Term decimal(String text) {
        double value = Double.parseDouble(text);
        if (Double.isInfinite(value)) {
            throw tokens.error("a number must be at most " + Double.MAX_VALUE);
        }
        return new Term.Literal(value);
    }

    private String string() {
        if (tokens.kind() != Kind.STRING) {
            throw tokens.error("expected a string in single quotes");
        }
        return tokens.take();
    }

    private Term numeric(Term term) {
        if (term instanceof Condition
                || (term instanceof Term.Literal literal && literal.constant() instanceof String)) {
            throw tokens.error("only numbers and properties have an order");
        }
        return term;
    }

    private Condition condition(Term term) {
        if (term instanceof Term.Property property) {
            return new Term.Bare(property);
        }
        if (term instanceof Condition condition) {
            return condition;
        }
        throw tokens.error("a number or a string is not a condition; compare it with a property");
    }

    private static Condition negatedIf(boolean not, Condition condition) {
        return not ? new Term.Not(condition) : condition;
    }

    private Term nested(Supplier<Term> inner) {
        if (++nesting > MAX_NESTING) {
            throw tokens.error("it is nested more than " + MAX_NESTING + " deep");
        }
        Term term = inner.get();
        nesting--;
        return term;
    }

    /** Every term that can follow another in a chain is charged for, so this also bounds the depth of the tree. */
    private void charge(int passes) {
        cost += passes;
        if (cost > Filter.MAX_COST) {
            throw tokens.error("it has more than " + Filter.MAX_COST
                    + " terms, counting each character that CONTAINS looks for; put alternatives in an IN list");
        }
    }
}
