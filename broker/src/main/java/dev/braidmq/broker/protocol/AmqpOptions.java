package dev.braidmq.broker.protocol;

import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The limits that clients of both versions of AMQP are held to.
 *
 * @param handshakeTimeout how long a client has from connecting until its connection is open
 * @param maxLoginBytes how much a client may send before it has logged in
 * @param loginField names the user of a client that logs in by certificate. Without it, none may.
 */
public record AmqpOptions(
        int maxMessageBytes,
        int maxTableDepth,
        int maxChannels,
        Duration handshakeTimeout,
        int maxLoginBytes,
        @Nullable CertificateField loginField) {

    public static final Setting MAX_CHANNELS =
            Setting.count("max-channels", "2047", 1, 65535, "The most channels on one AMQP connection.");
    public static final Setting MAX_TABLE_DEPTH =
            Setting.count("max-table-depth", "32", 1, 256, "How deeply AMQP tables and arrays may nest.");

    public static AmqpOptions of(Settings settings) {
        String loginField = settings.text(Setting.TLS_LOGIN_FROM);
        return new AmqpOptions(
                settings.maxMessageBytes(),
                settings.number(MAX_TABLE_DEPTH),
                settings.number(MAX_CHANNELS),
                settings.handshakeTimeout(),
                settings.maxLoginBytes(),
                loginField == null ? null : CertificateField.valueOf(loginField.toUpperCase(Locale.ROOT)));
    }
}
