package dev.braidmq.embed;

import org.jspecify.annotations.Nullable;

/** Makes the public API's exception. The API depends on this package, so this package does not name its types. */
public interface ExceptionFactory {
    RuntimeException create(String message, @Nullable Throwable cause);
}
