package dev.braidmq.engine.damage;

import dev.braidmq.engine.value.Text;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A damaged blob or page, as operators see it.
 *
 * @param vhost null while its owner is being looked for, and for a page of delays, which may be of any
 * @param owner the first of those who hold it
 * @param messageCount how many messages, or values of keys, that owner would lose with it
 * @param cause names the file and the address
 * @param losses for a page of the paged map, what each of its owners would lose
 */
public record DamageView(
        String id,
        Kind kind,
        @Nullable String vhost,
        String owner,
        int otherOwners,
        long messageCount,
        String cause,
        String wayOut,
        List<Loss> losses) {
    /**
     * What one database, key or feature would lose with a page.
     *
     * @param count how many keys, members or pending entries that is
     * @param names those that are known of the keys, members or groups
     */
    public record Loss(@Nullable String vhost, String what, long count, List<String> names) {}

    public enum Kind {
        MESSAGE("a message"),
        /** An item of a list, an entry of a stream, a field of a hash, or a string. */
        VALUE("a value"),
        /** Consecutive items of a list or stream. */
        CHUNK("a chunk"),
        INDEX_PAGE("an index page"),
        /** One of the paged map. */
        PAGE("a page");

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
        String whose = kind == Kind.PAGE
                ? " with " + owner + (otherOwners == 0 ? "" : ", and more,")
                : " of " + owner + (otherOwners == 0 ? "" : " and " + otherOwners + " more");
        return Text.printable(kind.noun + (namesOwner ? whose : "")
                + (messageCount > 1 && kind != Kind.PAGE ? ", with " + messageCount + " messages," : "")
                + " is set aside, as " + cause
                + "; " + wayOut);
    }
}
