package dev.braidmq.server;

import dev.braidmq.engine.message.Text;
import org.jspecify.annotations.Nullable;

/** The broker, or a check of its data, cannot start. The message is one line: the cause and the way out. */
public final class StartupException extends Exception {
    StartupException(String message, @Nullable Throwable cause) {
        super(Text.printable(message), cause);
    }
}
