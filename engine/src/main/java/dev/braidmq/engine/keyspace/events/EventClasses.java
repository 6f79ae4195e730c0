package dev.braidmq.engine.keyspace.events;

import org.jspecify.annotations.Nullable;

/** A value of Redis's {@code notify-keyspace-events}: classes of events, and the channels that they go to. */
public record EventClasses(int bits) {
    public static final EventClasses NONE = new EventClasses(0);

    /** Each has the bit of its place. Records hold the letters, and never the bits. */
    private static final String LETTERS = "g$lshzxetdnKEm";

    /** What the letter A stands for. */
    private static final int ALL = (1 << LETTERS.indexOf('n')) - 1;

    private static final int KEYSPACE = bitOf('K');
    private static final int KEYEVENT = bitOf('E');

    /** Returns null if a letter means nothing. */
    public static @Nullable EventClasses parse(String letters) {
        int bits = 0;
        for (int i = 0; i < letters.length(); i++) {
            char letter = letters.charAt(i);
            if (letter != 'A' && LETTERS.indexOf(letter) < 0) {
                return null;
            }
            bits |= letter == 'A' ? ALL : bitOf(letter);
        }
        return new EventClasses(bits);
    }

    static int bitOf(char letter) {
        return 1 << LETTERS.indexOf(letter);
    }

    public EventClasses plus(EventClasses other) {
        return other.bits == 0 ? this : bits == 0 ? other : new EventClasses(bits | other.bits);
    }

    public boolean includes(KeyEvent event) {
        return (bits & event.classBit) != 0;
    }

    /** Whether an event's name is sent to a channel that is named for its key. */
    public boolean goToKeyspace() {
        return (bits & KEYSPACE) != 0;
    }

    /** Whether an event's key is sent to a channel that is named for the event. */
    public boolean goToKeyevent() {
        return (bits & KEYEVENT) != 0;
    }

    /** Returns the letters in Redis's order. */
    @Override
    public String toString() {
        boolean hasAll = (bits & ALL) == ALL;
        StringBuilder letters = new StringBuilder(hasAll ? "A" : "");
        for (int i = hasAll ? Integer.bitCount(ALL) : 0; i < LETTERS.length(); i++) {
            if ((bits & (1 << i)) != 0) {
                letters.append(LETTERS.charAt(i));
            }
        }
        return letters.toString();
    }
}
