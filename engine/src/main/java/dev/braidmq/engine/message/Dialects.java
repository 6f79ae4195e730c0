package dev.braidmq.engine.message;

import java.util.List;
import java.util.stream.Stream;

/** The dialects of all protocols whose messages the log may hold. */
public final class Dialects {
    private final List<Dialect> all;

    public Dialects(List<Dialect> ofProtocols) {
        this.all = Stream.concat(ofProtocols.stream(), Stream.of(PlainDialect.INSTANCE))
                .toList();
    }
    /** Returns what reads a message's properties. */
    public Dialect of(Envelope envelope) {
        for (int i = 0; i < all.size(); i++) {
            if (all.get(i).id() == envelope.dialect()) {
                return all.get(i);
            }
        }
        throw new IllegalStateException("no protocol reads properties of dialect " + envelope.dialect());
    }
}
