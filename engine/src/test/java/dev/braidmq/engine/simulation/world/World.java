package dev.braidmq.engine.simulation.world;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.pop.Receipt;
import dev.braidmq.engine.rig.KeyedMessage;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.model.KeyedPlan;
import dev.braidmq.engine.simulation.model.Plan;
import dev.braidmq.store.StoreOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** What one seed fixes for a whole run, and what its clients remember across crashes. */
public final class World {
    private static final List<Integer> PRIORITIES = List.of(Envelope.NO_PRIORITY, 0, 1, 2, 4, 5, 31, 200);

    /** All but the last evict constantly. The first also pages every member, and pending entries once there are a few. */
    private static final List<Long> KEY_CACHE_BYTES = List.of(256L, 1024L, 4096L, 16_384L, Node.KEYSPACE_BYTES);

    /** With less than a few pages, each delivery by key would write several files. */
    private static final List<Long> KEYED_CACHE_BYTES =
            List.of(16_384L, 16_384L, 32_768L, 65_536L, Node.KEYSPACE_BYTES);

    public final SplittableRandom random;
    public final Node.Options options;
    public final List<Plan> plans = new ArrayList<>(List.of(Plan.DEAD, Plan.DUE));
    public final Coverage coverage;
    public final boolean hasLinks;
    public final boolean hasDeadLetterFaults;
    public final boolean hasOrderedTopic;
    public final boolean hasPops;

    /** Each receipt that a group has been given, and each delayed message's handle, even in events that a crash undid. */
    public final List<Map.Entry<String, Receipt>> receipts = new ArrayList<>();

    public final List<Map.Entry<Integer, String>> handles = new ArrayList<>();

    /** The queues and topics with keys, which one seed in seven has. */
    public final List<KeyedPlan> keyedPlans;

    /** What has been published to them, even in events that a crash undid. */
    public final List<KeyedMessage> keyedSent = new ArrayList<>();

    /** Whether clients say that they wait for commits, which lets the engine thread write the log. */
    public final boolean awaitsCommits;

    public final boolean setsClockBack;

    /** How far the wall clock has been set back, in all. */
    public long setBackMillis;

    /** How often each message was delivered from each queue, even in events that a crash undid. */
    public final Map<String, Integer> deliveries = new HashMap<>();

    /** Whether a command on keys is running, which alone may read from the disk on the engine thread. */
    public boolean mayBlock;

    /** The uptime from which a fault or a slow thread may have kept the broker from looking through its backlogs. */
    public long strainedFromMillis = Long.MAX_VALUE;

    private final int usualBodyBytes;
    private int lastNumber;

    public World(long seed, Coverage coverage) {
        this.random = new SplittableRandom(seed);
        this.coverage = coverage;
        this.hasLinks = seed % 3 == 0;
        this.hasOrderedTopic = seed % 3 == 1;
        this.hasDeadLetterFaults = seed % 3 == 2;
        this.hasPops = seed % 7 == 3;
        this.awaitsCommits = seed % 2 == 0;
        this.setsClockBack = seed % 4 >= 2;
        int segmentBytes = pick(List.of(8 << 10, 16 << 10, 32 << 10));
        StoreOptions store = new StoreOptions(
                random.nextInt(4) > 0, pick(List.of(0, 3 * segmentBytes)), segmentBytes, pick(List.of(8, 30, 200)));
        boolean hasKeyedQueues = seed % 7 == 0;
        List<Long> caches = hasKeyedQueues || hasPops ? KEYED_CACHE_BYTES : KEY_CACHE_BYTES;
        this.options = new Node.Options(store, segmentBytes / 16, false)
                .withKeyCache(caches.get(Math.floorMod(seed, caches.size())));
        this.usualBodyBytes = options.partBytes() / pick(List.of(1, 1, 2, 8));
        for (int i = 0; i < 4; i++) {
            plans.add(Plan.randomQueue("q" + i, random));
        }
        plans.add(Plan.randomTopic("topic", random));
        this.keyedPlans = hasKeyedQueues ? KeyedPlan.random(random) : List.of();
    }

    public <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    public boolean oneIn(int count) {
        return random.nextInt(count) == 0;
    }

    /** Returns by how much to set the wall clock ahead or back. */
    public long drawClockStep() {
        long millis = 1 + random.nextLong(pick(List.of(50L, 5000L, 200_000L, 7_200_000L)));
        boolean back = setsClockBack && !oneIn(3);
        setBackMillis += back ? millis : 0;
        coverage.hit(back ? "clock set back" : "clock set ahead");
        return back ? -millis : millis;
    }

    /** Returns a number that nothing else in the run has. */
    public int nextNumber() {
        return ++lastNumber;
    }

    /** Returns a message whose body needs no parts. */
    public TestMessage smallMessage(boolean mayExpire) {
        return message(oneIn(20) ? 0 : random.nextInt(usualBodyBytes + 1), mayExpire);
    }

    public TestMessage message(int bodyBytes, boolean mayExpire) {
        long ttlMillis = mayExpire && oneIn(4) ? random.nextInt(3000) : Envelope.NO_TTL;
        int priority = PRIORITIES.get(random.nextInt(PRIORITIES.size()));
        return new TestMessage(nextNumber(), bodyBytes, priority, !oneIn(5), ttlMillis, 0);
    }
}
