package dev.braidmq.engine.group;

import java.util.Locale;

/**
 * How the members of a group that leave the choice to the broker are to read a topic.
 *
 * @param sharedCount for POP, how many other members' partitions each reads too. With 0 or less, each reads all.
 */
public record ConsumeMode(Kind kind, int sharedCount) {
    public static final ConsumeMode DEFAULT = new ConsumeMode(Kind.PULL, 0);

    public enum Kind {
        /** Each partition has one reader, which commits an offset. */
        PULL,
        /** Any reader leases single messages, and acknowledges each. */
        POP;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
