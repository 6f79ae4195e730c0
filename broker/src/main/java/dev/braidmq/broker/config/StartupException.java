package dev.braidmq.broker.config;

import dev.braidmq.engine.value.Text;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** The broker, or a check of its data, cannot start. The message is one line: the cause and the way out. */
public final class StartupException extends Exception {
    public StartupException(String message, @Nullable Throwable cause) {
        super(Text.printable(message), cause);
    }

    /** Says why a file operation failed. The JDK leaves the reason out of the messages of its commonest errors. */
    public static String reason(IOException cause) {
        if (cause instanceof FileSystemException error && error.getReason() == null) {
            if (error instanceof AccessDeniedException) {
                return error.getFile() + ": permission denied";
            } else if (error instanceof FileAlreadyExistsException) {
                return error.getFile() + " is not a folder";
            } else if (error instanceof NoSuchFileException) {
                return error.getFile() + ": no such file or folder";
            }
        }
        return String.valueOf(cause.getMessage());
    }
}
