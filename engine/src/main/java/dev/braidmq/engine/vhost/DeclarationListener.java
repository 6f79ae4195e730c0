package dev.braidmq.engine.vhost;

/** Hears of each exchange or topic that a client makes, before any message can reach it. */
public interface DeclarationListener {
    void declared(Destination destination);
}
