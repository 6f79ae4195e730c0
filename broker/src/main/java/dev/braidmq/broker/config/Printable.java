package dev.braidmq.broker.config;

import dev.braidmq.engine.value.Text;

/** The engine's escaping of text that others wrote, for the modules above the server, which do not see the engine. */
public final class Printable {
    private Printable() {}

    /** Spells out each character that could steer a terminal or forge a line of the log. */
    public static String escape(String text) {
        return Text.printable(text);
    }
}
