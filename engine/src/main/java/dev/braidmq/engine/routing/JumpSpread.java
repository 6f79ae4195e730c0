package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.ErlangHash;
import dev.braidmq.engine.value.Value;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Jump consistent hashing, which chooses as RabbitMQ does. Each destination has as many buckets as the weight of its
 * oldest binding, in the order of those bindings.
 */
final class JumpSpread<R extends Route> implements HashMatcher.Spread<R> {
    private final List<R> routes;

    /** The last bucket of each route. */
    private final long[] lastBuckets;

    JumpSpread(Collection<R> inOrder) {
        Set<Object> seen = new HashSet<>();
        this.routes =
                inOrder.stream().filter(route -> seen.add(route.destination())).toList();
        this.lastBuckets = new long[routes.size()];
        long last = -1;
        for (int i = 0; i < lastBuckets.length; i++) {
            last += Integer.parseInt(routes.get(i).key());
            lastBuckets[i] = last;
        }
    }

    @Override
    public R choose(@Nullable Value hashed) {
        ErlangHash random = new ErlangHash(hashed);
        long bucket = 0;
        for (long next = 0; next <= lastBuckets[lastBuckets.length - 1]; ) {
            bucket = next;
            next = (long) ((bucket + 1) / random.nextFraction());
        }
        int found = Arrays.binarySearch(lastBuckets, bucket);
        return routes.get(found >= 0 ? found : -found - 1);
    }
}
