package dev.braidmq.engine.routing;

/** The words of a topic's keys and patterns. The empty text has none, and any other has one more than it has dots. */
final class TopicWords {
    static final String ONE = "*";
    static final String ANY = "#";

    private TopicWords() {}

    static String[] of(String text) {
        return text.isEmpty() ? new String[0] : text.split("\\.", -1);
    }

    /** Returns the offset of the first word. An offset beyond the text's length means that no word is left. */
    static int firstIn(String text) {
        return text.isEmpty() ? 1 : 0;
    }

    static String at(String text, int offset) {
        return text.substring(offset, nextAfter(text, offset) - 1);
    }

    static int nextAfter(String text, int offset) {
        int dot = text.indexOf('.', offset);
        return (dot < 0 ? text.length() : dot) + 1;
    }

    /** Whether a pattern matches a key. After a mismatch, only the latest # is given one more word. */
    static boolean matches(String pattern, String[] key) {
        int offset = firstIn(pattern);
        int matched = 0;
        int retryOffset = -1;
        int retryMatched = 0;
        while (offset <= pattern.length() || matched < key.length) {
            if (isAt(pattern, offset, ANY)) {
                offset += 2;
                retryOffset = offset;
                retryMatched = matched;
            } else if (matched < key.length && (isAt(pattern, offset, key[matched]) || isAt(pattern, offset, ONE))) {
                offset = nextAfter(pattern, offset);
                matched++;
            } else if (retryOffset >= 0 && retryMatched < key.length) {
                offset = retryOffset;
                matched = ++retryMatched;
            } else {
                return false;
            }
        }
        return true;
    }

    private static boolean isAt(String pattern, int offset, String word) {
        int end = offset + word.length();
        return pattern.startsWith(word, offset) && (end == pattern.length() || pattern.charAt(end) == '.');
    }
}
