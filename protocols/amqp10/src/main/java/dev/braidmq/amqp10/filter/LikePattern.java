package dev.braidmq.amqp10.filter;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A pattern of SQL's LIKE. The runs between its percent signs are found from left to right, so it never backtracks. */
final class LikePattern {
    private static final int ANY = -1;

    /** Code points. There is one more run than there are percent signs. */
    private final List<int[]> runs = new ArrayList<>();

    /**
     * Reads one, or throws IllegalArgumentException.
     *
     * @param escape the character after which a wildcard stands for itself, or -1
     */
    LikePattern(String pattern, int escape) {
        IntStream.Builder run = IntStream.builder();
        boolean isEscaped = false;
        for (int point : pattern.codePoints().toArray()) {
            if (!isEscaped && point == escape) {
                isEscaped = true;
            } else if (SqlFilterTokens.isControl(point)) {
                throw new IllegalArgumentException("a pattern of LIKE cannot have a control character");
            } else if (!isEscaped && point == '%') {
                runs.add(run.build().toArray());
                run = IntStream.builder();
            } else {
                run.add(!isEscaped && point == '_' ? ANY : point);
                isEscaped = false;
            }
        }
        if (isEscaped) {
            throw new IllegalArgumentException("a pattern of LIKE cannot end with its escape character");
        }
        runs.add(run.build().toArray());
    }

    /** Returns how many of its characters may be compared with each of a text's. */
    int searchedLength() {
        return runs.stream()
                .limit(runs.size() - 1L)
                .skip(1)
                .mapToInt(run -> run.length)
                .max()
                .orElse(0);
    }

    boolean matches(String text) {
        int at = endOf(runs.get(0), text, 0);
        if (runs.size() == 1) {
            return at == text.length();
        }
        for (int i = 1; i < runs.size() - 1 && at >= 0; i++) {
            at = endOfFirst(runs.get(i), text, at);
        }
        int[] last = runs.get(runs.size() - 1);
        return at >= 0
                && text.codePointCount(at, text.length()) >= last.length
                && endOf(last, text, text.offsetByCodePoints(text.length(), -last.length)) >= 0;
    }

    /** Returns where a run ends that is first found from an index on, or -1. */
    private static int endOfFirst(int[] run, String text, int from) {
        for (int start = from; ; start += Character.charCount(text.codePointAt(start))) {
            int end = endOf(run, text, start);
            if (end >= 0 || start == text.length()) {
                return end;
            }
        }
    }

    /** Returns where a run ends that starts at an index, or -1 if it is not there. */
    private static int endOf(int[] run, String text, int start) {
        int at = start;
        for (int wanted : run) {
            if (at == text.length() || (wanted != ANY && wanted != text.codePointAt(at))) {
                return -1;
            }
            at += Character.charCount(text.codePointAt(at));
        }
        return at;
    }
}
