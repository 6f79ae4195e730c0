package dev.braidmq.redis.wire;

import dev.braidmq.engine.value.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes a command's answer, for a socket or for a script. An aggregate is its header followed by its elements.
 *
 * <p>Commands give RESP3's types, and an implementation at version 2 flattens them. Any method may throw a {@link
 * RedisException} when the answer grows too large, so a command that removes what it returns replies first.
 */
public interface Reply {
    /** Returns 2 or 3. A few commands nest their answers differently in each. */
    int version();

    void status(String text);

    /** An error as a value. A command that fails throws instead. */
    void error(String text);

    void integer(long value);

    /** The array is not changed afterwards, so it may be kept. */
    void bulk(byte[] value);

    /** In version 2, a bulk string. */
    void decimal(double value);

    /** In version 2, the null bulk string. */
    void nil();

    /** In version 2, the null array. */
    void nilArray();

    void array(int length);

    /** In version 2, an array that is twice as long. */
    void map(int pairs);

    /** In version 2, an array. */
    void set(int length);

    /** In version 2, an array. */
    default void push(int length) {
        array(length);
    }

    /** Text for people to read. In version 2, a bulk string. */
    default void verbatim(String text) {
        bulk(text);
    }

    /** In version 2, the integer 1 or 0. */
    default void bool(boolean value) {
        flag(value);
    }

    default void ok() {
        status("OK");
    }

    /** The integer 1 or 0, in either version. */
    default void flag(boolean value) {
        integer(value ? 1 : 0);
    }

    default void bulk(String text) {
        bulk(Text.encode(text));
    }

    /** One pair of a map. */
    default void text(String name, String value) {
        bulk(name);
        bulk(value);
    }

    /** One pair of a map. */
    default void number(String name, long value) {
        bulk(name);
        integer(value);
    }

    /** Begins an array of members. Those that come with values are pairs in version 3, and lie flat in version 2. */
    default void pairs(int count, boolean withValues) {
        array(withValues && version() == 2 ? 2 * count : count);
    }

    /** Begins one member of such an array. */
    default void pair(boolean withValue) {
        if (withValue && version() == 3) {
            array(2);
        }
    }

    default void bulks(List<byte[]> values) {
        array(values.size());
        for (int i = 0; i < values.size(); i++) {
            bulk(values.get(i));
        }
    }

    default void bulkOrNil(byte @Nullable [] value) {
        if (value == null) {
            nil();
        } else {
            bulk(value);
        }
    }
}
