package dev.braidmq.rocketmq.filter;

import dev.braidmq.engine.pattern.SqlTokens;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads an SQL92 expression one token at a time, passing over blanks and comments. */
final class Tokens extends SqlTokens {
    private static final Set<String> KEYWORDS = Set.of(
            "NOT", "AND", "OR", "BETWEEN", "IN", "TRUE", "FALSE", "NULL", "IS", "CONTAINS", "STARTSWITH", "ENDSWITH");
    private static final Pattern BLANK = Pattern.compile("[ \t\n\r\f]++|--[^\n\r]*+|/\\*.*?\\*/", Pattern.DOTALL);
    private static final Pattern DECIMAL =
            Pattern.compile("(\\d++\\.\\d*+|\\.\\d++)([eE][+-]?\\d++)?|\\d++[eE][+-]?\\d++");
    private static final Pattern INTEGER = Pattern.compile("0|[1-9]\\d*+[lL]?");
    private static final Pattern WORD = Pattern.compile("[A-Za-z_$][\\w$]*+");
    private static final Pattern OPERATOR = Pattern.compile("<>|<=|>=|[=<>(),+-]");

    Tokens(String source) {
        super(source, "the SQL92 filter", BLANK);
        take();
    }

    @Override
    protected Kind scan(char first) {
        if (first == '\'') {
            return readString();
        } else if (read(WORD)) {
            String upper = text().toUpperCase(Locale.ROOT);
            if (!KEYWORDS.contains(upper)) {
                return Kind.NAME;
            }
            setText(upper);
            return Kind.SYMBOL;
        } else if (read(DECIMAL)) {
            return Kind.DECIMAL;
        } else if (read(INTEGER)) {
            return Kind.INTEGER;
        } else if (read(OPERATOR)) {
            return Kind.SYMBOL;
        }
        throw error(
                switch (first) {
                    case '"' -> "put strings in single quotes";
                    case '!' -> "write <> or NOT instead of !";
                    case '&', '|' -> "join conditions with AND or OR";
                    default -> "no name, value or operator starts with this character";
                });
    }
}
