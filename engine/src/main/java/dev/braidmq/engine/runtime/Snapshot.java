package dev.braidmq.engine.runtime;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The changes that would rebuild the durable state. Those of which there may be millions are made only as they are read, so
 * that taking a checkpoint costs the engine's thread little time, and the heap little room.
 */
public final class Snapshot extends AbstractList<Change> {
    /** By the index of their first change. */
    private final TreeMap<Integer, IntFunction<Change>> runs = new TreeMap<>();

    private @Nullable List<Change> singles;
    private final List<Change> representatives = new ArrayList<>();
    private int size;

    @Override
    public boolean add(Change change) {
        if (singles == null) {
            singles = new ArrayList<>();
            runs.put(size, singles::get);
        }
        singles.add(change);
        representatives.add(change);
        size++;
        return true;
    }

    /** Adds so many changes of one type. Another thread makes them, so the function may read only what never changes. */
    public void addLazily(int count, IntFunction<Change> changes) {
        if (count > 0) {
            runs.put(size, changes);
            singles = null;
            representatives.add(changes.apply(0));
            size += count;
        }
    }

    /** Returns every change that was added singly, and the first of each lazy run, whose changes are all of one type. */
    public List<Change> representatives() {
        return representatives;
    }

    @Override
    public Change get(int index) {
        Map.Entry<Integer, IntFunction<Change>> run = runs.floorEntry(Objects.checkIndex(index, size));
        return run.getValue().apply(index - run.getKey());
    }

    @Override
    public int size() {
        return size;
    }
}
