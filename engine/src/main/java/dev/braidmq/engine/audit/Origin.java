package dev.braidmq.engine.audit;

/**
 * Where a command or a login came from.
 *
 * @param protocol the name in its protocol's descriptor
 * @param address the client's, as {@code host:port}, or empty if there is no socket
 */
public record Origin(String protocol, String address) {

    /** The broker's own process: its settings, or the application that embeds it. */
    public static final Origin LOCAL = new Origin("local", "");

    String host() {
        return address.substring(0, Math.max(0, address.lastIndexOf(':')));
    }
}
