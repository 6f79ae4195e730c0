package dev.braidmq.store.log;

/** A point between batches, with what the next batch needs to continue the chain. */
public record LogPosition(long address, long nextSequence, int epoch, int previousCrc) {
    public static final LogPosition START = new LogPosition(0, 0, 0, 0);

    public LogPosition inNextEpoch() {
        return new LogPosition(address, nextSequence, epoch + 1, previousCrc);
    }
}
