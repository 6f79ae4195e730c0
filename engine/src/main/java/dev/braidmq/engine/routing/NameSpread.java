package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.KeyHash;
import dev.braidmq.engine.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Weighted rendezvous hashing, where the choice depends only on the destinations' names and weights. The exchanges that
 * format 1 declared have it, since their queues may hold messages that later ones of the same key must not overtake.
 */
final class NameSpread<R extends Route> implements HashMatcher.Spread<R> {
    private final List<R> routes;
    private final long[] seeds;
    private final int[] weights;

    NameSpread(List<R> routes) {
        this.routes = routes;
        this.seeds = routes.stream()
                .mapToLong(route -> KeyHash.of(route.destinationName()))
                .toArray();
        this.weights =
                routes.stream().mapToInt(route -> Integer.parseInt(route.key())).toArray();
    }

    @Override
    public R choose(@Nullable Value hashed) {
        long hash = KeyHash.of(hashed == null ? "" : hashed.show());
        int best = 0;
        double bestScore = -1;
        for (int i = 0; i < seeds.length; i++) {
            double uniform = ((KeyHash.mix(hash + 31 * seeds[i]) >>> 12) + 0.5) * 0x1p-52;
            // The logarithm is the slow part. It is further from 0 than uniform is from 1, which rules out most.
            if (2.0 * weights[i] < bestScore * (1 - uniform)) {
                continue;
            }
            double score = weights[i] / -StrictMath.log(uniform);
            if (score > bestScore) {
                best = i;
                bestScore = score;
            }
        }
        return routes.get(best);
    }
}
