package dev.braidmq.store.disk;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/** The contents of one file of a {@link SimulatedDisk}, twice: as the cache serves them, and as the medium has them. */
final class SimulatedFile {
    /** A write, or with no bytes a truncation, that the medium has not been made to take. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Change(int position, byte[] bytes, int sizeAfter) {}

    private final List<Change> unsynced = new ArrayList<>();
    private Bytes cache = new Bytes();
    private Bytes medium = new Bytes();

    int size() {
        return cache.size;
    }

    byte[] contents() {
        return Arrays.copyOf(cache.array, cache.size);
    }

    int read(ByteBuffer into, long position) {
        int count = (int) Math.max(0, Math.min(into.remaining(), cache.size - position));
        if (count > 0) {
            into.put(cache.array, (int) position, count);
        }
        return count;
    }

    void write(ByteBuffer from, int position, int count) {
        if (count > 0) {
            byte[] bytes = new byte[count];
            from.get(bytes);
            cache.put(position, bytes, 0, count);
            unsynced.add(new Change(position, bytes, cache.size));
        }
    }

    void truncate(int size) {
        if (size < cache.size) {
            cache.resize(size);
            unsynced.add(new Change(size, new byte[0], size));
        }
    }

    void sync() {
        for (Change change : unsynced) {
            if (change.bytes.length == 0) {
                medium.resize(change.position);
            } else {
                medium.put(change.position, change.bytes, 0, change.bytes.length);
            }
        }
        medium.resize(cache.size);
        unsynced.clear();
    }

    /** Gives the medium each unsynced sector with some chance, and forgets that the others were ever dirty. */
    void syncInPart(RandomGenerator random, double chance) {
        int[] sizes = new int[unsynced.size() + 1];
        sizes[unsynced.size()] = medium.size;
        for (int i = 0; i < unsynced.size(); i++) {
            Change change = unsynced.get(i);
            sizes[i] = change.sizeAfter;
            if (change.bytes.length == 0 && random.nextDouble() < chance) {
                medium.resize(change.position);
            }
            for (int at = 0; at < change.bytes.length; ) {
                int inSector = SimulatedDisk.SECTOR_BYTES - (change.position + at) % SimulatedDisk.SECTOR_BYTES;
                int count = Math.min(inSector, change.bytes.length - at);
                if (random.nextDouble() < chance) {
                    medium.put(change.position + at, change.bytes, at, count);
                }
                at += count;
            }
        }
        if (!unsynced.isEmpty()) {
            medium.resize(random.nextDouble() < chance ? cache.size : sizes[random.nextInt(sizes.length)]);
        }
        unsynced.clear();
    }

    void dropCache() {
        cache = medium.copy();
    }

    /** Replaces the contents for good, as damage or another program does. */
    void overwrite(byte[] contents) {
        unsynced.clear();
        medium = new Bytes();
        medium.put(0, contents, 0, contents.length);
        dropCache();
    }

    /** A growing array, in which all beyond the size is zero. */
    private static final class Bytes {
        byte[] array = {};
        int size;

        void put(int position, byte[] bytes, int from, int count) {
            resize(Math.max(size, position + count));
            System.arraycopy(bytes, from, array, position, count);
        }

        void resize(int newSize) {
            if (newSize > array.length) {
                array = Arrays.copyOf(array, Math.max(newSize, 2 * array.length));
            } else if (newSize < size) {
                Arrays.fill(array, newSize, size, (byte) 0);
            }
            size = newSize;
        }

        Bytes copy() {
            Bytes copy = new Bytes();
            copy.put(0, array, 0, size);
            return copy;
        }
    }
}
