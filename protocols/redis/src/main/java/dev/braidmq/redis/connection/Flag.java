package dev.braidmq.redis.connection;

import org.jspecify.annotations.Nullable;

/** What a command is, and when it may run. */
public enum Flag {
    WRITE("write"),
    READ("readonly"),
    /** It adds data, so it is refused on a full disk, and waits while the disk is behind. */
    ADDS("denyoom"),
    /** It adds a job to a list or stream, which is refused below the watermark whatever workers may still write. */
    ENQUEUES(null),
    BLOCKING("blocking"),
    PUBSUB("pubsub"),
    NO_SCRIPT("noscript"),
    NO_MULTI("no_multi"),
    /** It may come before the client has logged in. */
    NO_AUTH("no_auth"),
    /** It runs other commands and cannot be run again, so the keys that it names are loaded first. */
    COMPOUND(null),
    /** It runs at once inside MULTI. */
    UNQUEUED(null),
    /** A subscriber that speaks RESP2 may send it. */
    WHILE_SUBSCRIBED(null);

    /** How COMMAND shows it, if it does. */
    public final @Nullable String shown;

    Flag(@Nullable String shown) {
        this.shown = shown;
    }
}
