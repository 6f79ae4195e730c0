package dev.braidmq.engine.runtime;

import java.util.function.Supplier;

/** Reports a broken invariant. */
public final class Invariants {
    private Invariants() {}

    public static void require(boolean holds, String invariant, Supplier<String> subject) {
        if (!holds) {
            throw new IllegalStateException("it must hold that " + invariant + ", but does not for " + subject.get());
        }
    }
}
