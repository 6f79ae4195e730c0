package dev.braidmq.store.format;

/** Decides whether a reader stops at damage, by throwing it, or goes on with what is sound, by returning. */
public interface DamageHandler {
    void handle(DamageException damage) throws DamageException;

    static DamageHandler stop() {
        return damage -> {
            throw damage;
        };
    }
}
