package dev.braidmq.engine.delivery;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * The consumers of one {@link Leases} that could not take a message. When credit or room comes back, only the first few line up
 * for it, and one more for each that has had its turn. So a little credit costs little, however many wait.
 */
final class WaitingConsumers {
    private static final int LINED_UP_AT_ONCE = 64;

    private final SharedCredit credit;
    private final TreeSet<Subscription> forCredit = new TreeSet<>(Subscription.LEAST_RECENTLY_SERVED);
    private final TreeSet<Subscription> forRoom = new TreeSet<>(Subscription.LEAST_RECENTLY_SERVED);
    private final Set<Subscription> declined = new LinkedHashSet<>(2);

    // Whether the last that was heard of each is that there is none.
    private boolean lacksCredit;
    private boolean lacksRoom;

    /** A higher priority may take the turn of any other, so then all must be in line. */
    private boolean hasPriorities;

    WaitingConsumers(SharedCredit credit) {
        this.credit = credit;
    }

    void denied(Subscription subscription, boolean forLackOfCredit) {
        subscription.awaitsTurn = true;
        hasPriorities |= subscription.priority() != 0;
        lacksCredit |= forLackOfCredit;
        lacksRoom |= !forLackOfCredit;
        (forLackOfCredit ? forCredit : forRoom).add(subscription);
    }

    void declined(Subscription subscription) {
        declined.add(subscription);
    }

    void forget(Subscription subscription) {
        forCredit.remove(subscription);
        forRoom.remove(subscription);
        declined.remove(subscription);
    }

    boolean lacksCredit() {
        return lacksCredit;
    }

    void creditCameBack() {
        lacksCredit = false;
        lineUp(forCredit, LINED_UP_AT_ONCE);
    }

    /** Those that declined a message are offered it again, too. */
    void roomCameBack() {
        lacksRoom = false;
        List<Subscription> again = List.copyOf(declined);
        declined.clear();
        again.forEach(Subscription::resume);
        lineUp(forRoom, LINED_UP_AT_ONCE);
    }

    /** Hears that one has left the line. */
    void lineUpNext() {
        lineUp(forCredit, lacksCredit ? 0 : 1);
        lineUp(forRoom, lacksRoom ? 0 : 1);
    }

    private void lineUp(NavigableSet<Subscription> waiting, int count) {
        for (int left = count; left > 0 && !waiting.isEmpty(); left -= hasPriorities ? 0 : 1) {
            credit.join(waiting.first());
            waiting.pollFirst();
        }
    }
}
