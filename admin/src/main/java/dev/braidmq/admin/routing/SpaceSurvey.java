package dev.braidmq.admin.routing;

import dev.braidmq.engine.catalog.SpaceHolder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** What holds the disk space of some vhosts, added up in slices. */
public final class SpaceSurvey {
    private static final int MAX_LARGEST = 10;

    private final Map<String, Map<SpaceHolder.Kind, Long>> bytesByVhost = new TreeMap<>();
    private final Map<String, SpaceHolder> smallKeysByVhost = new TreeMap<>();
    private final List<SpaceHolder> largest = new ArrayList<>();

    private SpaceSurvey() {}

    public static CompletableFuture<SpaceSurvey> of(AdminContext context, List<String> vhosts) {
        SpaceSurvey survey = new SpaceSurvey();
        return RosterScan.each(context, context.catalog().spaceHolders(vhosts), (index, holder) -> survey.add(holder))
                .thenApply(done -> {
                    survey.smallKeysByVhost.values().forEach(survey::rank);
                    return survey;
                });
    }

    /** Returns the largest holders, largest first. */
    public List<SpaceHolder> largest() {
        return largest;
    }

    public long bytesOf(String vhost, SpaceHolder.Kind kind) {
        return bytesByVhost.getOrDefault(vhost, Map.of()).getOrDefault(kind, 0L);
    }

    public long bytesOf(SpaceHolder.Kind kind) {
        return bytesByVhost.keySet().stream()
                .mapToLong(vhost -> bytesOf(vhost, kind))
                .sum();
    }

    private void add(SpaceHolder holder) {
        bytesByVhost
                .computeIfAbsent(holder.vhost(), absent -> new EnumMap<>(SpaceHolder.Kind.class))
                .merge(holder.kind(), holder.sizeBytes(), Long::sum);
        if (holder.name().equals(SpaceHolder.SMALL_KEYS)) {
            smallKeysByVhost.merge(holder.vhost(), holder, SpaceHolder::plus);
        } else {
            rank(holder);
        }
    }

    private void rank(SpaceHolder holder) {
        if (largest.size() < MAX_LARGEST
                || holder.sizeBytes() > largest.get(MAX_LARGEST - 1).sizeBytes()) {
            largest.add(holder);
            largest.sort(Comparator.comparingLong(SpaceHolder::sizeBytes).reversed());
            largest.subList(Math.min(MAX_LARGEST, largest.size()), largest.size())
                    .clear();
        }
    }
}
