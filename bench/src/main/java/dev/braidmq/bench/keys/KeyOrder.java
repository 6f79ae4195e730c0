package dev.braidmq.bench.keys;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;

/** Checks, from any number of threads, that each key's messages are handled once, in order, and one at a time. */
final class KeyOrder {
    /** For each key, twice the number of its messages that have ended, plus 1 while one is being handled. */
    private final AtomicIntegerArray progress;

    private final AtomicLong faults = new AtomicLong();

    KeyOrder(int keys) {
        progress = new AtomicIntegerArray(keys);
    }

    void begin(int key, int number) {
        if (progress.getAndSet(key, 2 * number + 1) != 2 * number) {
            faults.incrementAndGet();
        }
    }

    /** Must be called before the message is acknowledged. */
    void end(int key, int number) {
        progress.set(key, 2 * number + 2);
    }

    /** Returns how many messages came out of their turn. */
    long faults() {
        return faults.get();
    }
}
