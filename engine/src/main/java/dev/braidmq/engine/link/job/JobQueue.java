package dev.braidmq.engine.link.job;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.engine.value.Refusal;
import java.nio.ByteBuffer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One queue of a job library, to which a link adds in two steps of one command on the keys. The first reads every key that
 * the second writes, so whatever can refuse a job, or wait for the disk, does so before the first edit.
 */
public abstract sealed class JobQueue permits BullMqQueue, SidekiqQueue, CeleryQueue {
    /** Such a body fits one value in every form, even after base64 twice. */
    public static final int MAX_BODY_BYTES = 16 << 20;

    /** The most that a job takes besides its data. */
    private static final int ENVELOPE_BYTES = 4 << 10;

    /** A control character becomes six bytes in JSON, and those eight in base64. */
    private static final int MAX_GROWTH = 8;

    final Keys keys;

    JobQueue(Keys keys) {
        this.keys = keys;
    }

    /** Returns null for a format that makes no jobs. */
    public static @Nullable JobQueue of(ListFormat format, String list, Keys keys, RandomGenerator random) {
        return switch (format.kind()) {
            case BULLMQ -> new BullMqQueue(keys, list, format.name());
            case SIDEKIQ -> new SidekiqQueue(keys, list, format.name(), random);
            case CELERY -> new CeleryQueue(keys, list, format.name(), random);
            case ITEM -> null;
        };
    }

    /** Returns the most that the job for a body takes in the log. */
    public static long mostBytesFor(int bodyBytes) {
        return Math.min(Keys.MAX_VALUE_BYTES, ENVELOPE_BYTES + (long) MAX_GROWTH * bodyBytes);
    }

    /** Returns how many jobs wait where the next would go, or throws a {@link Refusal} that says what is in its way. */
    public abstract long prepare();

    /** Adds the job that was prepared. */
    public abstract void add(ByteBuffer body);

    /** Returns whether a key is there, and refuses one of another type. */
    final boolean has(Bytes key, KeyType wanted) {
        KeyType type = keys.type(key);
        if (type != null && type != wanted) {
            throw Refusal.precondition(
                    "key '" + key + "' is a " + type.label() + ", where a job needs a " + wanted.label());
        }
        return type != null;
    }

    /** Every library takes its jobs from the right. */
    final void push(Bytes list, byte[] item) {
        keys.lists().push(list, Side.LEFT, item);
        keys.events().emit(KeyEvent.pushAt(Side.LEFT), list);
    }

    final long lengthOf(Bytes list) {
        return has(list, KeyType.LIST) ? keys.lists().size(list) : 0;
    }
}
