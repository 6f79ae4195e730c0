package dev.braidmq.shares;

/**
 * Shares a total among clients, so that whoever holds the most is held back first. One thread uses it.
 *
 * <p>Three quarters of the total go to whoever asks. Beyond that, a client may hold a sixteenth of what the others have left.
 * So those who took the first part get no more, and each further hoarder leaves fifteen sixteenths of the rest to those who
 * come later. Nothing is ever taken back.
 *
 * <p>The total is passed only by the least shares, which let every client make progress.
 */
public final class FairShares {
    private static final int PARTS_OF_THE_REST = 16;

    /** What is shared: a part of something larger, whose size may change. */
    public interface Pool {
        long total();

        /** Hears that clients hold so much more or, if negative, less. */
        void add(long amount);
    }

    private record Fixed(long total) implements Pool {
        @Override
        public void add(long amount) {}
    }

    private final Pool pool;
    private final long mostEach;
    private final long leastEach;

    private long used;

    /**
     * Shares a fixed total, in any unit.
     *
     * @param mostEach what one client may hold however much is free
     * @param leastEach what one client may hold however little is
     */
    public FairShares(long total, long mostEach, long leastEach) {
        this(new Fixed(total), mostEach, leastEach);
    }

    public FairShares(Pool pool, long mostEach, long leastEach) {
        this.pool = pool;
        this.mostEach = mostEach;
        this.leastEach = leastEach;
    }

    /** Returns the smallest total of which a lone client can hold so much. */
    public static long totalToHold(long amount) {
        return amount + (amount + 2) / 3;
    }

    /** Opens one client's share. One that holds nothing needs no closing. */
    public Share open() {
        return new Share();
    }

    /** Returns what all clients hold together. */
    public long used() {
        return used;
    }

    /** What one client holds. */
    public final class Share {
        private long held;

        private Share() {}

        public long held() {
            return held;
        }

        /** Returns how much it may hold now, which can be less than it does. Nothing says when that changes. */
        public long limit() {
            long all = pool.total();
            long left = all - (used - held);
            long fair = Math.max(left - all / 4, left / PARTS_OF_THE_REST);
            return Math.min(mostEach, Math.max(leastEach, fair));
        }

        /** Returns how much more it may take now. */
        public long room() {
            return Math.max(0, limit() - held);
        }

        /** Takes so much more, or returns false and takes nothing. Giving back always succeeds. */
        public boolean tryAdd(long amount) {
            boolean fits = amount <= room();
            if (fits) {
                add(amount);
            }
            return fits;
        }

        /** Counts so much more or, if negative, less, whatever the limit. */
        public void add(long amount) {
            held += amount;
            used += amount;
            pool.add(amount);
        }

        /** Gives everything back. */
        public void release() {
            add(-held);
        }
    }
}
