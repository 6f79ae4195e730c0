package dev.braidmq.broker.protocol;

import dev.braidmq.broker.config.Setting;

/**
 * A port that a protocol serves.
 *
 * @param name what the start's banner and the status call it
 * @param port its setting, {@code NAME-port}
 * @param isForOperators whether its connections have a small limit of their own, so that health checks get through
 *     when clients have used up {@code --max-connections}
 */
public record Listener(String name, Setting port, boolean isForOperators) {
    public static Listener plain(String name, int defaultPort, String help) {
        return new Listener(name, Setting.port(name, defaultPort, help), false);
    }

    /** Makes one whose sockets speak TLS from the first byte. It is off unless {@code --tls-cert} is set. */
    public static Listener tls(String name, int defaultPort, String help) {
        return new Listener(name, Setting.tlsPort(name, defaultPort, help), false);
    }

    public Listener forOperators() {
        return new Listener(name, port, true);
    }
}
