package dev.braidmq.engine.settings;

import org.jspecify.annotations.Nullable;

/** Says which of some policies is in force on what. */
public interface PolicyLookup {
    PolicyLookup NONE = (name, type) -> null;

    /** Returns the one in force on a queue of a type or, given no type, on an exchange. */
    @Nullable
    Policy inForce(String name, @Nullable QueueType type);
}
