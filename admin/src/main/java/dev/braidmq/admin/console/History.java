package dev.braidmq.admin.console;

import dev.braidmq.engine.keyspace.data.WaitingJobs;
import dev.braidmq.engine.stats.Flow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The last hour, for charts. Volatile, and at most 6 MB however much there is: it keeps the whole broker, the first
 * vhosts to have traffic, the things with the most going on, and those whose pages were opened last.
 */
final class History {
    static final List<String> OF_A_THING = List.of("ready", "unacknowledged", "published", "delivered", "acknowledged");
    static final List<String> OF_THE_NODE = List.of("disk_used_bytes", "disk_free_bytes", "memory_bytes");
    static final int READY = 0;
    static final int UNACKNOWLEDGED = 1;
    static final int ACKNOWLEDGED = 4;

    private static final int IN_LISTS = 2;
    private static final int IN_STREAMS = 3;
    private static final int IN_SORTED_SETS = 4;
    private static final int RATES = 5;
    private static final int MAX_VHOSTS = 48;
    private static final int MAX_THINGS = 256;
    private static final int MAX_WATCHED = 64;
    private static final int RECENT_STEPS = 60;

    /** What already has a series gives it up only to something this many times busier. */
    private static final int INCUMBENCY = 4;

    private record Candidate(ResourceStats stats, double weight) {}

    final List<String> vhostColumns;
    final Series broker;
    final Series node = new Series(OF_THE_NODE.size());

    /** By how many steps the wall clock has been set ahead since the start. Charts show their times by it. */
    long stepsAhead;

    private final List<String> protocols;
    private final Set<Resource> watched = new LinkedHashSet<>();
    private Map<String, Series> vhosts = Map.of();
    private Map<Resource, Series> things = Map.of();

    History(List<String> protocols) {
        this.protocols = protocols;
        this.vhostColumns = vhostColumns(protocols);
        this.broker = new Series(vhostColumns.size());
    }

    @Nullable
    Series of(String vhost) {
        return vhosts.get(vhost);
    }

    @Nullable
    Series of(Resource resource) {
        return things.get(resource);
    }

    /** Returns the lists that have held something in the last minutes. One whose workers keep up is mostly not there. */
    List<Resource> recentLists(String vhost) {
        List<Resource> lists = new ArrayList<>();
        things.forEach((resource, series) -> {
            if (resource.is("list")
                    && resource.vhost().equals(vhost)
                    && LongStream.range(0, RECENT_STEPS)
                            .anyMatch(back -> series.get(series.lastStep() - back, READY) > 0)) {
                lists.add(resource);
            }
        });
        return lists;
    }

    /** Has a thing recorded from now on, however quiet it is. */
    void watch(Resource resource) {
        watched.remove(resource);
        watched.add(resource);
        if (watched.size() > MAX_WATCHED) {
            watched.remove(watched.iterator().next());
        }
    }

    /** One look at everything. What it does not meet has been deleted and is forgotten, but for a list that ran empty. */
    final class Sample {
        private final Map<String, double[]> sums = new HashMap<>();
        private final PriorityQueue<Candidate> busiest =
                new PriorityQueue<>(Comparator.comparingDouble(Candidate::weight));
        private final Set<Resource> unmet = new HashSet<>(things.keySet());

        Sample() {
            unmet.addAll(watched);
        }

        void add(String vhost, Map<String, Flow> flows) {
            double[] sum = sumOf(vhost);
            for (int at = 0; at < protocols.size(); at++) {
                Flow flow = flows.getOrDefault(protocols.get(at), Flow.NONE);
                sum[RATES + 2 * at] = flow.published().perSecond();
                sum[RATES + 2 * at + 1] = flow.delivered().perSecond();
            }
        }

        void add(String vhost, WaitingJobs jobs) {
            double[] sum = sumOf(vhost);
            sum[IN_LISTS] += jobs.inLists();
            sum[IN_STREAMS] += jobs.inStreams();
            sum[IN_SORTED_SETS] += jobs.inSortedSets() + jobs.scheduled();
            sum[UNACKNOWLEDGED] += jobs.unacknowledged();
        }

        void add(ResourceStats stats) {
            Resource resource = stats.resource();
            if (stats.isWork()) {
                double[] sum = sumOf(resource.vhost());
                sum[READY] += stats.backlog().ready();
                sum[UNACKNOWLEDGED] += stats.backlog().unacknowledged();
            }
            double weight = watched.contains(resource)
                    ? Double.MAX_VALUE
                    : things.containsKey(resource) ? INCUMBENCY * (stats.weight() + 1) : stats.weight();
            unmet.remove(resource);
            if (weight > 0) {
                offer(stats, weight);
            }
        }

        void recordAt(long step) {
            recordVhosts(step);
            unmet.stream()
                    .filter(resource -> resource.is("list") && sums.containsKey(resource.vhost()))
                    .forEach(list -> offer(ResourceStats.ofEmpty(list), 1));
            Map<Resource, Series> kept = new HashMap<>();
            for (Candidate candidate : busiest) {
                ResourceStats stats = candidate.stats;
                Series old = things.get(stats.resource());
                Series series = old == null ? new Series(OF_A_THING.size()) : old;
                series.put(
                        step,
                        (double) stats.backlog().ready(),
                        (double) stats.backlog().unacknowledged(),
                        stats.flow().published().perSecond(),
                        stats.flow().delivered().perSecond(),
                        stats.flow().acknowledged().perSecond());
                kept.put(stats.resource(), series);
            }
            things = kept;
        }

        private void offer(ResourceStats stats, double weight) {
            busiest.add(new Candidate(stats, weight));
            if (busiest.size() > MAX_THINGS) {
                busiest.remove();
            }
        }

        private void recordVhosts(long step) {
            Map<String, Series> kept = new HashMap<>(vhosts);
            kept.keySet().retainAll(sums.keySet());
            double[] total = new double[vhostColumns.size()];
            sums.forEach((vhost, sum) -> {
                boolean isActive = false;
                for (int column = 0; column < total.length; column++) {
                    total[column] += sum[column];
                    isActive |= sum[column] > 0;
                }
                if (isActive && kept.size() < MAX_VHOSTS) {
                    kept.computeIfAbsent(vhost, name -> new Series(total.length));
                }
                Series series = kept.get(vhost);
                if (series != null) {
                    series.put(step, sum);
                }
            });
            vhosts = kept;
            broker.put(step, total);
        }

        private double[] sumOf(String vhost) {
            return sums.computeIfAbsent(vhost, name -> new double[vhostColumns.size()]);
        }
    }

    private static List<String> vhostColumns(List<String> protocols) {
        List<String> columns =
                new ArrayList<>(List.of("ready", "unacknowledged", "in_lists", "in_redis_streams", "in_sorted_sets"));
        protocols.forEach(protocol -> columns.addAll(List.of(protocol + "_published", protocol + "_delivered")));
        return List.copyOf(columns);
    }
}
