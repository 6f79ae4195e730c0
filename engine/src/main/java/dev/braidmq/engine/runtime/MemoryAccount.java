package dev.braidmq.engine.runtime;

/** What one session holds of the {@link MemoryBudget}: its channels, consumers, reply addresses and memberships. */
public final class MemoryAccount {
    private final MemoryBudget budget;
    private final boolean mayRefuse;
    private long heldBytes;

    MemoryAccount(MemoryBudget budget, boolean mayRefuse) {
        this.budget = budget;
        this.mayRefuse = mayRefuse;
    }

    /** Refuses unless it may hold so much more, for something such as "another consumer". */
    public void requireRoom(long bytes, String what) {
        if (mayRefuse) {
            budget.requireShare(heldBytes, bytes, what);
        }
    }

    /** Notes that it holds so many more bytes or, if negative, fewer. */
    public void add(long bytes) {
        heldBytes += bytes;
        budget.countClients(bytes);
    }
}
