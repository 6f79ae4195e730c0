package dev.braidmq.engine.value;

import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The things of one kind that existed at one moment. It holds only a reference to each and describes one when asked,
 * so a long list can be worked through in slices. Only the engine thread may use it.
 */
public final class Roster<T> {
    /** Describes a thing, or returns null if it is no longer there. */
    public interface Viewer<S, T> {
        @Nullable
        T view(S thing);
    }

    private final int size;
    private final IntFunction<String> vhosts;
    private final IntFunction<String> names;
    private final Viewer<Integer, T> views;

    private Roster(int size, IntFunction<String> vhosts, IntFunction<String> names, Viewer<Integer, T> views) {
        this.size = size;
        this.vhosts = vhosts;
        this.names = names;
        this.views = views;
    }

    /** Makes a roster over a list that will not change. */
    public static <S, T> Roster<T> of(
            List<S> things, Function<S, String> vhost, Function<S, String> name, Viewer<S, T> viewer) {
        return new Roster<>(
                things.size(),
                index -> vhost.apply(things.get(index)),
                index -> name.apply(things.get(index)),
                index -> viewer.view(things.get(index)));
    }

    /** Returns one or more rosters as one. */
    public static <T> Roster<T> joined(List<Roster<T>> parts) {
        int half = parts.size() / 2;
        return half == 0
                ? parts.get(0)
                : joined(parts.subList(0, half)).followedBy(joined(parts.subList(half, parts.size())));
    }

    public int size() {
        return size;
    }

    public String vhost(int index) {
        return vhosts.apply(index);
    }

    public String name(int index) {
        return names.apply(index);
    }

    /** Describes a thing as it is now, or returns null if it has gone. */
    public @Nullable T view(int index) {
        return views.view(index);
    }

    public <R> Roster<R> map(Viewer<T, R> viewer) {
        return new Roster<>(size, vhosts, names, index -> {
            T view = view(index);
            return view == null ? null : viewer.view(view);
        });
    }

    /** Returns the roster's indexes, which describe nothing and so never go. */
    public Roster<Integer> indexes() {
        return new Roster<>(size, vhosts, names, index -> index);
    }

    /** Returns a roster in which whatever fails the test has gone. */
    public Roster<T> filter(Predicate<T> test) {
        return map(view -> test.test(view) ? view : null);
    }

    /** Returns the things at some indexes, in that order. */
    public Roster<T> select(int[] indexes) {
        return new Roster<>(indexes.length, at -> vhost(indexes[at]), at -> name(indexes[at]), at -> view(indexes[at]));
    }

    public Roster<T> followedBy(Roster<T> rest) {
        return new Roster<>(
                size + rest.size,
                at -> at < size ? vhost(at) : rest.vhost(at - size),
                at -> at < size ? name(at) : rest.name(at - size),
                at -> at < size ? view(at) : rest.view(at - size));
    }
}
