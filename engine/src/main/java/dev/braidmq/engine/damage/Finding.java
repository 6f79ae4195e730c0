package dev.braidmq.engine.damage;

import dev.braidmq.store.Damaged;
import java.util.LinkedHashSet;
import java.util.Set;

/** One damaged blob or page, with what is known of who holds it. */
final class Finding {
    /** Any more are found once these have let go of it. */
    private static final int MAX_HOLDERS = 1024;

    final Damaged what;
    final Set<Holder> holders = new LinkedHashSet<>();

    /** Whether a reader has met it and no search has ended since, so that it is listed even without a holder. */
    boolean awaitsOwner;

    boolean wantsSearch;
    boolean isBeingSearched;
    boolean hasMoreHolders;
    boolean isLogged;
    boolean isBeingReread;

    Finding(Damaged what) {
        this.what = what;
    }

    void add(Holder holder) {
        if (holders.size() < MAX_HOLDERS) {
            holders.add(holder);
        } else {
            hasMoreHolders |= !holders.contains(holder);
        }
    }

    /** Whether its holders are known, as far as there is room for them. */
    boolean isSearched() {
        return !wantsSearch && !isBeingSearched;
    }
}
