package dev.braidmq.redis.connection;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.UnforeseenException;

/** The engine's refusals in Redis's words. */
public final class Errors {
    private static final int MAX_EXPLANATION_CHARS = 512;

    private Errors() {}

    /** Translates a Refusal or a KeyspaceException. */
    public static RedisException of(RuntimeException refusal) {
        String explanation = String.valueOf(refusal.getMessage());
        if (explanation.length() > MAX_EXPLANATION_CHARS) {
            explanation = explanation.substring(0, MAX_EXPLANATION_CHARS) + "...";
        }
        if (refusal instanceof KeyspaceException failure) {
            return switch (failure.kind()) {
                case WRONG_TYPE -> wrongType();
                case NO_SPACE -> DiskRules.reserveReached();
                case TOO_LARGE, UNREADABLE -> unforeseen(explanation);
            };
        }
        boolean denied = refusal instanceof Refusal known && known.kind() == Refusal.Kind.ACCESS_REFUSED;
        return denied ? new UnforeseenException("NOPERM " + explanation) : RedisException.error(explanation);
    }

    /** Returns an error with the general code, for something that Redis would have done. */
    public static RedisException unforeseen(String explanation) {
        return new UnforeseenException("ERR " + explanation);
    }

    static RedisException wrongType() {
        return new RedisException("WRONGTYPE Operation against a key holding the wrong kind of value");
    }

    public static RedisException noSuchKey() {
        return RedisException.error("no such key");
    }

    /** Refuses what shows or changes something of the whole vhost, unless the client has a right on every name. */
    public static void requireOnAll(Client client, Right right) {
        if (!client.keys().mayOnAll(right)) {
            Session session = client.session();
            throw of(session.rights().refused(right, "all keys in vhost '" + session.vhostName() + "'"));
        }
    }

    /** Refuses a script's write where it could take something out and then fail to put it back. */
    public static void requireRoomToFinish(Client client) {
        if (client.keys().disk().beganOvergrown()) {
            throw DiskRules.reserveReached();
        }
    }
}
