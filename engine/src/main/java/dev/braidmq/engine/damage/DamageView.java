package dev.braidmq.engine.damage;

import dev.braidmq.engine.value.Text;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A damaged blob or index page, as operators see it.
 *
 * @param vhost null while its owner is being looked for, and for a page of delays, which may be of any
 * @param owner the first of those who hold it
 * @param messageCount how many messages, or values of keys, that owner would lose with it
 * @param cause names the file and the address
 */
public record DamageView(
        String id,
        Kind kind,
        @Nullable String vhost,
        String owner,
        int otherOwners,
        long messageCount,
        String cause,
        String wayOut) {
    public enum Kind {
        MESSAGE("a message"),
        /** An item of a list, an entry of a stream, a field of a hash, or a string. */
        VALUE("a value"),
        /** Consecutive items of a list or stream. */
        CHUNK("a chunk"),
        INDEX_PAGE("an index page");

        private final String noun;

        Kind(String noun) {
            this.noun = noun;
        }

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Says in one printable line what is wrong, and the way out. */
    public String problem(boolean namesOwner) {
        String whose = " of " + owner + (otherOwners == 0 ? "" : " and " + otherOwners + " more");
        return Text.printable(kind.noun + (namesOwner ? whose : "")
                + (messageCount > 1 ? ", with " + messageCount + " messages," : "") + " is set aside, as " + cause
                + "; " + wayOut);
    }
}
