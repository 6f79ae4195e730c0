package dev.braidmq.admin.routing;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.value.Roster;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Goes through a roster in slices of about a millisecond, between which the engine thread does its other work. */
public final class RosterScan<T> {
    private static final long SLICE_NANOS = 1_000_000;

    /** Takes each thing that is still there. */
    public interface Visitor<T> {
        void visit(int index, T view);
    }

    private final AdminContext context;
    private final Roster<T> roster;
    private final boolean exactAges;
    private int next;
    private int lookedUp = -1;

    /** Makes a scan. With exact ages it waits for the disk wherever one would be only an estimate. */
    RosterScan(AdminContext context, Roster<T> roster, boolean exactAges) {
        this.context = context;
        this.roster = roster;
        this.exactAges = exactAges;
    }

    /** Visits everything. Ages may be estimates. */
    public static <T> CompletableFuture<Void> each(AdminContext context, Roster<T> roster, Visitor<T> visitor) {
        return new RosterScan<>(context, roster, false).toEnd(visitor);
    }

    /** Describes one thing, with exact ages. */
    public static <T> CompletableFuture<T> one(AdminContext context, Supplier<T> view) {
        long estimates = context.catalog().estimates();
        T first = view.get();
        return context.catalog().estimates() == estimates
                ? completedFuture(first)
                : CompletableFuture.supplyAsync(view, context.catalog()::afterLookups);
    }

    boolean isDone() {
        return next == roster.size();
    }

    CompletableFuture<Void> toEnd(Visitor<T> visitor) {
        return slice(visitor, () -> false)
                .thenCompose(sliced -> isDone()
                        ? CompletableFuture.allOf()
                        : context.nextTurn().thenCompose(turn -> toEnd(visitor)));
    }

    /** Visits until the time is up or the visitor is full. */
    CompletableFuture<Void> slice(Visitor<T> visitor, BooleanSupplier isFull) {
        Catalog catalog = context.catalog();
        catalog.readClock();
        long startNanos = System.nanoTime();
        while (!isDone()) {
            long estimates = catalog.estimates();
            T view = roster.view(next);
            if (exactAges && catalog.estimates() != estimates && lookedUp != next) {
                lookedUp = next;
                return CompletableFuture.runAsync(() -> {}, catalog::afterLookups);
            }
            if (view != null) {
                visitor.visit(next, view);
            }
            next++;
            if (isFull.getAsBoolean() || System.nanoTime() - startNanos > SLICE_NANOS) {
                break;
            }
        }
        return CompletableFuture.allOf();
    }
}
