package dev.braidmq.store;

import dev.braidmq.store.format.DamageException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells an I/O error that passes from one that stays. A blob or page whose read has failed is read again now and then, and
 * counts as damaged once that has failed for a minute. Thread-safe.
 */
final class BadSectors {
    private static final int PROBE_TICKS = 10_000 / Store.TICK_MILLIS;
    private static final int FAILING_TICKS = 6 * PROBE_TICKS;
    private static final int MAX_KEPT = 2 * KnownDamage.MAX_KEPT;

    /** The tick at which each first failed. */
    private final Map<Damaged, Long> suspects = new LinkedHashMap<>();

    /** The oldest first. Each outlasts its finding, since the older checkpoint names it for a while after it is given up. */
    private final Map<Damaged, DamageException> bad = new LinkedHashMap<>();

    private long tick;

    /** Takes note of a failed read. Returns it as damage if it is, and otherwise as it came. */
    synchronized IOException failed(Damaged what, IOException failure) {
        // A file that cannot be opened, for want of descriptors or rights, says nothing of its sectors.
        if (failure instanceof DamageException || failure instanceof FileSystemException) {
            suspects.remove(what);
            return failure;
        }
        DamageException known = bad.get(what);
        Long sinceTick = suspects.get(what);
        if (known != null) {
            return known;
        } else if (sinceTick == null && suspects.size() < MAX_KEPT) {
            suspects.put(what, tick);
        } else if (sinceTick != null && tick - sinceTick >= FAILING_TICKS) {
            return condemn(what, failure);
        }
        return failure;
    }

    synchronized void wasRead(Damaged what) {
        suspects.remove(what);
        bad.remove(what);
    }

    /** Returns those that are to be read again now, if any are. */
    synchronized List<Damaged> tick() {
        return ++tick % PROBE_TICKS == 0 ? List.copyOf(suspects.keySet()) : List.of();
    }

    private DamageException condemn(Damaged what, IOException failure) {
        DamageException damage =
                new DamageException("the disk", "every read for a minute has failed (" + failure.getMessage() + ")");
        suspects.remove(what);
        bad.put(what, damage);
        if (bad.size() > MAX_KEPT) {
            bad.remove(bad.keySet().iterator().next());
        }
        return damage;
    }
}
