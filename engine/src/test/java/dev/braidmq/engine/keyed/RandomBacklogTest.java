package dev.braidmq.engine.keyed;

import static dev.braidmq.engine.keyed.Jobs.FAIR;
import static dev.braidmq.engine.keyed.Jobs.ORDER;
import static dev.braidmq.engine.keyed.Jobs.with;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.keyed.Jobs.Worker;
import dev.braidmq.engine.value.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares every get with a plain list of messages, over backlogs that are far larger than the picker's memory. */
class RandomBacklogTest {
    /** A message that has not been settled. */
    private static final class Job {
        final int id;
        final String key;
        final String tenant;
        final int priority;
        Worker holder;

        Job(int id, String key, String tenant, int priority) {
            this.id = id;
            this.key = key;
            this.tenant = tenant;
            this.priority = priority;
        }
    }

    private final Jobs jobs = new Jobs();
    private final List<Job> unsettled = new ArrayList<>();

    /** For each tenant and priority that has a message which may go, the tenants that were served since it had. */
    private final Map<List<Object>, Set<String>> servedAhead = new HashMap<>();

    private boolean isOrdered;
    private boolean isFair;
    private long limit;

    RandomBacklogTest() throws IOException {}

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("keyed.seeds", 4));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyGetHasTheMessageThatTheRulesAllow(int seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        int keyCount = 2 << random.nextInt(7);
        int tenantCount = 1 << random.nextInt(7);
        jobs.declare(with(Map.of(), "max-priority", 2));
        changePolicy(random);
        for (int step = 0; step < 1200; step++) {
            int choice = random.nextInt(1000);
            if (choice < 60) {
                for (int count = random.nextInt(20); count > 0; count--) {
                    String key = random.nextInt(8) == 0 ? "" : "k" + random.nextInt(1 + random.nextInt(keyCount));
                    String tenant = random.nextInt(8) == 0 ? "" : "t" + random.nextInt(tenantCount);
                    int priority = random.nextInt(4) == 0 ? random.nextInt(3) : 0;
                    unsettled.add(new Job(jobs.publish(key, tenant, priority, 0), key, tenant, priority));
                }
            } else if (choice < 600) {
                get();
            } else if (choice < 990) {
                settleOne(random);
            } else if (choice < 997) {
                changePolicy(random);
            } else {
                jobs.broker.commit();
                jobs.broker.cutPowerAndStart();
                unsettled.forEach(job -> job.holder = null);
                servedAhead.clear();
            }
            if (step % 20 == 0) {
                jobs.broker.engine().invariantsHold();
            }
        }
    }

    private void changePolicy(SplittableRandom random) {
        isOrdered = random.nextInt(3) > 0;
        isFair = !isOrdered || random.nextBoolean();
        limit = isFair && random.nextBoolean() ? 1 + random.nextInt(3) : Long.MAX_VALUE;
        Map<String, Value> settings = with(isOrdered ? ORDER : Map.of(), isFair ? FAIR : Map.of());
        jobs.setPolicy(limit == Long.MAX_VALUE ? settings : with(settings, "fair-max-in-flight", limit));
        servedAhead.clear();
    }

    private void get() {
        List<Job> free = free();
        Worker worker = jobs.get();
        if (free.isEmpty()) {
            assertThat(worker.hasEnded).isTrue();
            return;
        }
        assertThat(worker.ids).hasSize(1);
        Job got = unsettled.stream()
                .filter(job -> job.id == worker.ids.get(0))
                .findFirst()
                .orElseThrow();
        int top = free.stream().mapToInt(job -> job.priority).max().orElseThrow();
        Job expected = free.stream()
                .filter(job -> job.priority == top && (!isFair || job.tenant.equals(got.tenant)))
                .findFirst()
                .orElseThrow();
        assertThat(got.id).isEqualTo(expected.id);
        got.holder = worker;
        if (isFair) {
            checkTurns(free, got);
        }
    }

    private void checkTurns(List<Job> free, Job got) {
        Set<List<Object>> waiting = new HashSet<>();
        free.forEach(job -> waiting.add(List.of(job.tenant, job.priority)));
        waiting.remove(List.<Object>of(got.tenant, got.priority));
        servedAhead.keySet().retainAll(waiting);
        for (List<Object> other : waiting) {
            if (other.get(1).equals(got.priority)) {
                assertThat(servedAhead
                                .computeIfAbsent(other, absent -> new HashSet<>())
                                .add(got.tenant))
                        .as("%s is served once while %s waits", got.tenant, other)
                        .isTrue();
            }
        }
    }

    private void settleOne(SplittableRandom random) {
        List<Job> held = unsettled.stream().filter(job -> job.holder != null).toList();
        if (!held.isEmpty()) {
            Job job = held.get(random.nextInt(held.size()));
            boolean requeues = random.nextInt(4) == 0;
            job.holder.settle(job.id, requeues ? Verdict.REQUEUE : Verdict.ACKNOWLEDGE);
            job.holder = null;
            if (!requeues) {
                unsettled.remove(job);
            }
        }
    }

    private List<Job> free() {
        Set<String> blocked = new HashSet<>();
        Map<String, Integer> out = new HashMap<>();
        for (Job job : unsettled) {
            if (job.holder != null) {
                blocked.add(job.key);
                out.merge(job.tenant, 1, Integer::sum);
            }
        }
        List<Job> free = new ArrayList<>();
        for (Job job : unsettled) {
            boolean isFirst = blocked.add(job.key) || job.key.isEmpty() || !isOrdered;
            if (job.holder == null && isFirst && out.getOrDefault(job.tenant, 0) < limit) {
                free.add(job);
            }
        }
        return free;
    }
}
