package dev.braidmq.compat.cluster;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** What can befall the cluster. {@link Saboteur} says how. */
enum Fault {
    KILL_LEADER(6),
    KILL_FOLLOWER(2),
    KILL_ALL(2),
    STOP_LEADER(1),
    WIPE_LEADER(1),
    WIPE_FOLLOWER(1),
    PAUSE_LEADER(14),
    PAUSE_FOLLOWER(10),
    ISOLATE_LEADER(14),
    ISOLATE_FOLLOWER(10),
    /** The leader cannot dial the others, though they can dial it. */
    MUTE_LEADER(5),
    /** The leader and one follower cannot reach each other, and both reach the third. */
    CUT_ONE_LINK(8),
    RESET_CONNECTIONS(10),
    TRANSFER_LEAD(6),
    /** The leader dies while a follower lags, so that only the third node has what was last acknowledged. */
    KILL_LEADER_OF_LAGGARD(2),
    /** A follower stays down until the others may have purged what it lacks. The leader dies as it comes back. */
    ABANDON_FOLLOWER(1);

    /** How often it comes in a round. Those that start a process take longest, and are fewer. */
    private final int weight;

    Fault(int weight) {
        this.weight = weight;
    }

    /** One of each, but for the one that takes a minute. */
    static List<Fault> quickOnes() {
        return Arrays.stream(values())
                .filter(fault -> fault != ABANDON_FOLLOWER)
                .toList();
    }

    /** Chooses the quick ones, and then shuffled rounds of all. */
    static List<Fault> deal(int count, Random random) {
        List<Fault> dealt = new ArrayList<>(quickOnes());
        Collections.shuffle(dealt, random);
        while (dealt.size() < count) {
            List<Fault> round = new ArrayList<>();
            for (Fault fault : values()) {
                round.addAll(Collections.nCopies(fault.weight, fault));
            }
            Collections.shuffle(round, random);
            dealt.addAll(round);
        }
        return dealt.subList(0, count);
    }
}
