package dev.braidmq.engine.policy;

import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

/**
 * A vhost's destinations, in runs that are sorted by name when first searched. So those with a prefix are found without a look
 * at the others, for the price of one reference each. It may hold some that have been deleted.
 */
final class SortedNames {
    private static final int RUN = 2048;

    private final DestinationTable destinations;
    private final Vhost vhost;
    private final BitSet sortedRuns = new BitSet();
    private final List<Destination> all = new ArrayList<>();

    /** It knows of the destinations with lower ids. */
    private long nextId;

    /** Beyond this id, starting afresh is cheaper than catching up, and drops what has been deleted. */
    private long staleId = -1;

    SortedNames(DestinationTable destinations, Vhost vhost) {
        this.destinations = destinations;
        this.vhost = vhost;
    }

    /** Takes in the destinations that have been made since it last did. */
    void catchUp() {
        if (destinations.nextId() > staleId) {
            all.clear();
            sortedRuns.clear();
            all.addAll(vhost.all(Destination.class));
            nextId = destinations.nextId();
            staleId = nextId + all.size();
        }
        for (; nextId < destinations.nextId(); nextId++) {
            Destination made = destinations.find(nextId);
            if (made != null && made.vhost().equals(vhost)) {
                all.add(made);
            }
        }
    }

    int runCount() {
        return (all.size() + RUN - 1) / RUN;
    }

    /** Returns a part of a run, outside which no name has a prefix. */
    List<Destination> narrow(int run, String prefix, Slice slice) {
        List<Destination> some = all.subList(run * RUN, Math.min(all.size(), (run + 1) * RUN));
        slice.spend(1);
        if (prefix.isEmpty() || some.size() < RUN) {
            return some;
        }
        if (!sortedRuns.get(run)) {
            some.sort(Comparator.comparing(Destination::name));
            sortedRuns.set(run);
            slice.spend(RUN);
        }
        // A prefix is ASCII, so whatever follows it, the name sorts before the prefix with its last character raised.
        int last = prefix.length() - 1;
        String beyond = prefix.substring(0, last) + (char) (prefix.charAt(last) + 1);
        return some.subList(countBefore(some, prefix), countBefore(some, beyond));
    }

    private static int countBefore(List<Destination> sorted, String name) {
        int low = 0;
        for (int high = sorted.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (sorted.get(middle).name().compareTo(name) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
