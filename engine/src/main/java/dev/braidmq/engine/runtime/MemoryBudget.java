package dev.braidmq.engine.runtime;

import dev.braidmq.engine.value.Refusal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether there is memory for what a client wants to create or hold. Only commands ask it, and never a record, so
 * replaying a log is not refused. Neither is what the broker makes by itself to keep a message.
 *
 * <p>New queues, topics and the like stop a sixteenth short of the budget. That reserve keeps going what exists: the first
 * half of it is open to keys, to groups that read on and to operators' repairs, and the rest only to sessions. A session
 * may hold no more than half of what is still free, so whoever holds the most is refused first.
 *
 * <p>Work in progress has a part of the heap of its own, and may borrow half of what the budget has free. Sessions share
 * each kind of it fairly: see {@link SharedTotals}.
 */
public final class MemoryBudget {

    /** What a session may hold however large the others are: itself, a channel and some consumers. */
    private static final int SMALL_SESSION_BYTES = 16 << 10;

    private final HeapPlan plan;
    private final long budgetBytes;
    private final MemoryLedger ledger;
    private final LongSupplier keyBytes;
    private final DeclarationRoom disk;
    private final SharedTotals totals;

    private long clientBytes;
    private long timerBytes;
    private long workBytes;
    private long refusedCount;
    private long lastRefusedBytes;
    private boolean exempt;

    @SuppressWarnings("this-escape") // The pools only keep the reference.
    public MemoryBudget(HeapPlan plan, MemoryLedger ledger, LongSupplier keyBytes, BooleanSupplier diskIsInReserve) {
        this.plan = plan;
        this.budgetBytes = plan.budgetBytes();
        this.ledger = ledger;
        this.keyBytes = keyBytes;
        this.disk = new DeclarationRoom(diskIsInReserve, ledger);
        this.totals = new SharedTotals(this::openPool);
    }

    public SharedTotals totals() {
        return totals;
    }

    /** Refuses unless there is room for something new, such as "another queue". There always is for no more bytes. */
    public void requireRoom(long bytes, String what) {
        requireOnDisk(bytes, DeclarationRoom.ALLOWANCE_BYTES, what);
        requireBelow(limitBytes(), bytes, what);
    }

    /** Does the same for what may use the reserve. */
    public void requireReserve(long bytes, String what) {
        requireOnDisk(bytes, 2 * DeclarationRoom.ALLOWANCE_BYTES, what);
        requireBelow(reserveLimitBytes(), bytes, what);
    }

    public boolean hasReserve(long bytes) {
        return usedBytes() + bytes <= reserveLimitBytes();
    }

    /** Whether {@link #requireRoom} would let so much pass. */
    public boolean hasRoom(long bytes) {
        return bytes <= 0
                || (usedBytes() + bytes <= limitBytes() && disk.allows(bytes, DeclarationRoom.ALLOWANCE_BYTES));
    }

    /** Whether deleting could make room for so much. */
    public boolean couldHold(long bytes) {
        return bytes <= limitBytes();
    }

    /** Whether the heap bears so much beyond a budget that is full, once. */
    public boolean isSmall(long bytes) {
        return bytes <= budgetBytes / 16;
    }

    /** Runs commands that must not be refused for lack of memory. */
    public void runExempt(Runnable commands) {
        exempt = true;
        try {
            commands.run();
        } finally {
            exempt = false;
        }
    }

    /** Returns how much the cache of Redis's keys may take, beside all else. */
    public long roomForKeysBytes() {
        return Math.max(leastCacheBytes(), reserveLimitBytes() - usedBytes() + keptCacheBytes());
    }

    public MemoryAccount openAccount() {
        return new MemoryAccount(this, true);
    }

    /** Opens an account for the engine's own consumers, which is counted and never refused. */
    public MemoryAccount openOwnAccount() {
        return new MemoryAccount(this, false);
    }

    /** Opens the count of a kind of work in progress, with the total that it has while the heap has room. */
    public WorkPool openPool(long maxBytes) {
        return new WorkPool(this, maxBytes, plan.workBytes() / 16);
    }

    /** Counts one large piece of work until the result is run, or refuses. It may take all that the budget has free. */
    public Runnable hold(long bytes, String what) {
        long freeBytes = Math.max(0, plan.workBytes() + Math.max(0, limitBytes() - createdBytes()) - workBytes);
        if (bytes > freeBytes) {
            throw refusal(what, whyTooLarge(bytes, freeBytes));
        }
        workBytes += bytes;
        return () -> workBytes -= bytes;
    }

    /** Counts what idle queues keep so as to be woken in time. */
    public void countTimers(long changeBytes) {
        timerBytes += changeBytes;
    }

    public MemoryUse use() {
        Map<String, Long> byKind = new LinkedHashMap<>();
        for (MemoryLedger.Kind kind : MemoryLedger.Kind.values()) {
            byKind.put(kind.label(), ledger.bytesOf(kind));
        }
        byKind.put("keys", keptCacheBytes());
        byKind.put("clients", clientBytes + borrowedBytes());
        byKind.put("timers", timerBytes);
        return new MemoryUse(usedBytes(), limitBytes(), byKind, refusedCount);
    }

    /** Says that the budget is full, if it is or nearly is. */
    public @Nullable String problem() {
        long marginBytes = Math.max(budgetBytes / 256, Math.min(lastRefusedBytes, budgetBytes / 16));
        return usedBytes() + marginBytes > limitBytes()
                ? "new queues, topics and the like are refused, as " + whyFull()
                : null;
    }

    /** Returns the reason for a refusal, and the way out. */
    public String whyFull() {
        return "the broker's memory budget of " + show(budgetBytes) + " is used up, mostly by " + use().largestKind()
                + "; delete what is not needed, or " + plan.wayOut();
    }

    /** Sessions have some room even if what exists takes more than the budget, as it may after the heap was lowered. */
    void requireShare(long heldBytes, long bytes, String what) {
        long wantedBytes = heldBytes + bytes;
        if (wantedBytes <= SMALL_SESSION_BYTES) {
            if (clientBytes + bytes > budgetBytes / 16 && usedBytes() + bytes > budgetBytes) {
                throw refusal(what, whyFull());
            }
            return;
        }
        long freeBytes = Math.max(budgetBytes - budgetBytes / 64 - usedBytes(), budgetBytes / 32 - clientBytes);
        if (2 * wantedBytes > Math.min(freeBytes, budgetBytes / 2 - clientBytes)) {
            throw refusal(
                    what,
                    "this connection holds " + show(heldBytes)
                            + ", which is its share of the broker's memory budget; cancel consumers or close channels, or "
                            + plan.wayOut());
        }
    }

    void countClients(long changeBytes) {
        clientBytes += changeBytes;
    }

    void countWork(long changeBytes) {
        workBytes += changeBytes;
    }

    /** Half of the part for work is kept for the floors of its pools, of which there are at most eight. */
    long freeWorkBytes() {
        return plan.workBytes() / 2 + Math.max(0, budgetBytes - createdBytes()) / 2 - workBytes;
    }

    /** All that is declared is in each checkpoint too. */
    private void requireOnDisk(long bytes, long allowanceBytes, String what) {
        if (bytes > 0 && !exempt && !disk.allows(bytes, allowanceBytes)) {
            throw Refusal.noSpace(what);
        }
    }

    private void requireBelow(long limitBytes, long bytes, String what) {
        if (bytes <= 0 || exempt || usedBytes() + bytes <= limitBytes) {
            return;
        }
        lastRefusedBytes = bytes;
        throw refusal(what, isSmall(bytes) ? whyFull() : whyTooLarge(bytes, Math.max(0, limitBytes - usedBytes())));
    }

    private String whyTooLarge(long bytes, long freeBytes) {
        return "that takes " + show(bytes) + ", and the broker's memory budget has " + show(freeBytes)
                + " left; delete what is not needed, or " + plan.wayOut();
    }

    private Refusal refusal(String what, String why) {
        refusedCount++;
        return new Refusal(Refusal.Kind.NO_MEMORY, "no memory for " + what + ": " + why);
    }

    private long limitBytes() {
        return budgetBytes - budgetBytes / 16;
    }

    private long reserveLimitBytes() {
        return budgetBytes - budgetBytes / 32;
    }

    private long usedBytes() {
        return createdBytes() + borrowedBytes();
    }

    private long createdBytes() {
        return ledger.totalBytes() + keptCacheBytes() + clientBytes + timerBytes;
    }

    private long leastCacheBytes() {
        return budgetBytes / 32;
    }

    /** The rest of the keys' cache makes way for whatever else needs the memory, and so does not count. */
    private long keptCacheBytes() {
        return Math.min(leastCacheBytes(), keyBytes.getAsLong());
    }

    private long borrowedBytes() {
        return Math.max(0, workBytes - plan.workBytes());
    }

    private static String show(long bytes) {
        return bytes < 10 << 20 ? (bytes >> 10) + " KiB" : (bytes >> 20) + " MiB";
    }
}
