package dev.braidmq.broker.config;

/** An unknown or malformed setting. The message is one line with the source, the cause and the way out. */
public final class SettingsException extends IllegalArgumentException {
    public SettingsException(String message) {
        super(Printable.escape(message));
    }
}
