package dev.braidmq.engine.pattern;

import org.jspecify.annotations.Nullable;

/** A pattern may well be valid PCRE, but has a construct that Braid cannot match. */
public final class UnsupportedPatternException extends IllegalArgumentException {
    UnsupportedPatternException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
