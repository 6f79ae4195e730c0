package dev.braidmq.engine.runtime;

/** One feature's share of the durable state. */
public interface DurableState {
    /** Adds the types of record that change it. */
    void register(RecordTypes types);
    /** Adds its part of a checkpoint: the changes that would rebuild it, each after those that it refers to. */
    void snapshot(Snapshot changes);
    /** Counts afresh what it has entered in the {@link MemoryLedger}, for a check of that. */
    default void countMemory(MemoryLedger.Tally tally) {}

    /** Drops what lasts only as long as a session, since the broker has started again. */
    @Applies
    default void startEpoch() {}
    /**
     * Throws IllegalStateException if something that must always hold does not. It may take as long as a checkpoint.
     */
    default void checkInvariants() {}
}
