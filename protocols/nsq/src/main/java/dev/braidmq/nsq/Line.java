package dev.braidmq.nsq;

import io.netty.buffer.ByteBuf;
import java.nio.charset.StandardCharsets;

/** One command line, read a word at a time straight from the input. Words are parted by single spaces. */
final class Line {
    static final int MAX_BYTES = 16 << 10;

    /** What {@link #id} gives for 16 bytes that the broker never handed out. */
    static final long UNKNOWN_ID = -1;

    private static final int ID_BYTES = 16;
    private static final int EXCERPT_LENGTH = 80;

    private final ByteBuf bytes;
    private final int end;
    private int at;
    private final Command command;

    /** Takes a line without its line feed. */
    Line(ByteBuf bytes, int start, int end) {
        this.bytes = bytes;
        this.at = start;
        this.end = end > start && bytes.getByte(end - 1) == '\r' ? end - 1 : end;
        this.command = Command.at(bytes, start, wordEnd());
        this.at = wordEnd() + 1;
    }

    /** Returns as much of a client's text as an error should repeat. */
    static String excerpt(String text) {
        return text.length() <= EXCERPT_LENGTH ? text : text.substring(0, EXCERPT_LENGTH) + "...";
    }

    Command command() {
        return command;
    }

    boolean hasWord() {
        return at <= end;
    }

    String word() {
        int start = requireWord();
        return bytes.toString(start, at - 1 - start, StandardCharsets.ISO_8859_1);
    }

    /** Reads a number that is not negative. One too large for a long comes out as the largest. */
    long number(String what) {
        String word = word();
        if (word.isEmpty() || !word.chars().allMatch(c -> c >= '0' && c <= '9')) {
            throw NsqException.invalid(command + " could not parse " + what + " " + excerpt(word));
        }
        return word.length() > 18 ? Long.MAX_VALUE : Long.parseLong(word);
    }

    long id() {
        int start = requireWord();
        if (at - 1 - start != ID_BYTES) {
            throw NsqException.invalid("invalid message ID");
        }
        long id = 0;
        for (int i = start; i < start + ID_BYTES; i++) {
            int c = bytes.getByte(i);
            int digit = c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
            if (digit < 0) {
                return UNKNOWN_ID;
            }
            id = id << 4 | digit;
        }
        return id;
    }

    /** Moves past the next word, and returns where it starts. */
    private int requireWord() {
        if (!hasWord()) {
            throw NsqException.invalid(command + " insufficient number of parameters");
        }
        int start = at;
        at = wordEnd() + 1;
        return start;
    }

    private int wordEnd() {
        int space = bytes.indexOf(at, end, (byte) ' ');
        return space < 0 ? end : space;
    }
}
