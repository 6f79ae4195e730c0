package dev.braidmq.engine;

import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The delayed exchanges that went by themselves, at a restart or with their last binding, while they held messages. Those
 * are routed when they come due by whichever exchange then has the name. Durable state.
 */
final class OrphanedDelays {
    /** In a checkpoint, one such exchange. */
    record Restored(long id, Vhost vhost, String name, long count) implements Change {
        static Restored read(FieldReader in, State state) {
            return new Restored(in.number(), state.vhost(Fields.readText(in)), Fields.readText(in), in.number());
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(id), vhost.name);
            Fields.writeText(out, name);
            out.number(count);
        }

        @Override
        public void applyTo(State state) {
            // Only its name and its count are used.
            Exchange gone =
                    new Exchange(id, vhost, name, new ExchangeSpec(ExchangeType.DIRECT, false, false, false, Map.of()));
            gone.delayedCount = count;
            state.orphanedDelays.adopt(gone);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.DELAYS_ORPHANED;
        }
    }

    private final Map<Long, Exchange> byId = new LinkedHashMap<>();

    /** Keeps a deleted exchange for as long as timers lead to it. */
    void adopt(Exchange deleted) {
        if (deleted.delayedCount > 0) {
            byId.put(deleted.id, deleted);
        }
    }

    @Nullable
    Exchange find(long id) {
        return byId.get(id);
    }

    Collection<Exchange> all() {
        return byId.values();
    }

    void forget(long id) {
        byId.remove(id);
    }

    /** Returns how many messages wait to be routed by an exchange's name, its own included. */
    long countFor(Exchange exchange) {
        return exchange.delayedCount
                + byId.values().stream()
                        .filter(gone -> isNamesake(gone, exchange))
                        .mapToLong(gone -> gone.delayedCount)
                        .sum();
    }

    /** Drops the messages of an exchange that a user deleted, and of those that had its name before. */
    void drop(Exchange exchange) {
        byId.values().removeIf(gone -> isNamesake(gone, exchange));
    }

    void drop(Vhost vhost) {
        byId.values().removeIf(gone -> gone.vhost.equals(vhost));
    }

    private static boolean isNamesake(Exchange one, Exchange other) {
        return one.vhost.equals(other.vhost) && one.name.equals(other.name);
    }
}
