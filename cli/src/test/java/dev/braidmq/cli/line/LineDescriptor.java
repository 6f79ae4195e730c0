package dev.braidmq.cli.line;

import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.protocol.EngineSetup;
import dev.braidmq.broker.protocol.Listener;
import dev.braidmq.broker.protocol.ProtocolContext;
import dev.braidmq.broker.protocol.ProtocolDescriptor;
import dev.braidmq.broker.protocol.ProtocolService;
import dev.braidmq.net.Protocol;
import java.util.List;

/** Describes Line, a tiny protocol that shows what a new one takes. {@link LineConnection} speaks it. */
public final class LineDescriptor implements ProtocolDescriptor {
    static final String NAME = "line";

    /** Stored messages name the reader of their properties by this number. */
    static final int DIALECT = 100;

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public String label() {
        return "Line";
    }

    @Override
    public List<Listener> listeners() {
        return List.of(Listener.plain(NAME, 7070, "The port of the Line protocol."));
    }

    /** Its messages have no properties, so its dialect is only a number. */
    @Override
    public void configure(EngineSetup engine, Settings settings) {
        engine.addDialect(() -> DIALECT);
    }

    @Override
    public ProtocolService open(ProtocolContext context) {
        Protocol line = (socket, overLimit) -> Protocol.serve(new LineConnection(socket, context, overLimit));
        return listener -> line;
    }
}
