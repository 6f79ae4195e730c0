package dev.braidmq.engine.settings;

import org.jspecify.annotations.Nullable;

/** Says which of some policies is in force on what. */
public interface PolicyLookup {
    PolicyLookup NONE = (kind, name, type) -> null;

    /** Returns the one of a kind that is in force on a queue of a type or, given no type, on an exchange. */
    @Nullable
    Policy inForce(Policy.Kind kind, String name, @Nullable QueueType type);
}
