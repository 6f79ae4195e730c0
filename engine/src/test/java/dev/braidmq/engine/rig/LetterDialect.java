package dev.braidmq.engine.rig;

import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Value;
import java.util.Map;
import java.util.function.Consumer;

/** Reads the properties of a {@link Letter}, and tells a listener each time that routing asks for its headers. */
record LetterDialect(Consumer<Envelope> onRouted) implements Dialect {
    static final int ID = 99;

    @Override
    public int id() {
        return ID;
    }

    @Override
    public Map<String, Value> headers(Envelope envelope) {
        onRouted.accept(envelope);
        return Map.of("x-delay", new Value.Whole(Letter.in(envelope).delayMillis()));
    }

    @Override
    public Value property(Envelope envelope, String name) {
        return null;
    }
}
