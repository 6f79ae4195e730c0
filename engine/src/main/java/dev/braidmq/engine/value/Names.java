package dev.braidmq.engine.value;

/** The rules for the names that users give to things, and the names that the broker keeps for itself. */
public final class Names {
    /** In UTF-8. */
    public static final int MAX_BYTES = 255;

    public static final String RESERVED_PREFIX = "amq.";

    /** Begins the name of the queue through which a link takes from an exchange. */
    public static final String LINK_QUEUE_PREFIX = RESERVED_PREFIX + "link.";

    /** Begins the name of the channel through which a link takes from a topic. No client can name a channel so. */
    public static final String LINK_CHANNEL_PREFIX = "link:";

    private Names() {}
    /** Refuses a name that is empty or too long. */
    public static void require(String kind, String name) {
        if (name.isEmpty() || Text.encode(name).length > MAX_BYTES) {
            throw Refusal.precondition("a " + kind + "'s name must have 1 to " + MAX_BYTES + " bytes");
        }
    }

    public static Refusal reserved(String kind, String name) {
        return new Refusal(Refusal.Kind.ACCESS_REFUSED, kind + " name '" + name + "' contains reserved prefix 'amq.*'");
    }
}
