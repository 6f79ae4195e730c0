package dev.braidmq.cli.terminal;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A command cannot be done. The message is the one line that the user sees. */
public final class CommandFailure extends RuntimeException {
    public CommandFailure(String message) {
        super(message);
    }

    public CommandFailure(String message, Throwable cause) {
        super(message, cause);
    }

    /** Explains a failure on a local file. The JDK leaves the reason out of its commonest errors. */
    public static CommandFailure onFile(String action, Path path, IOException cause) {
        String reason = cause.getMessage();
        if (cause instanceof NoSuchFileException) {
            reason = "no such file or folder";
        } else if (cause instanceof AccessDeniedException) {
            reason = "permission denied";
        } else if (cause instanceof FileSystemException error && error.getReason() != null) {
            reason = error.getReason();
        }
        return new CommandFailure("cannot " + action + " " + path + ": " + reason, cause);
    }
}
