package dev.braidmq.store.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A disk in memory that is as unkind as the contract of {@link Disk} allows. One thread uses it, and one seed decides
 * all that it does.
 *
 * <p>The fault model:
 *
 * <ul>
 *   <li><b>Power cut</b>, at any step. Of each write since its file's last sync, every sector is kept or lost on its
 *       own, so writes are lost, torn and reordered. What a lost write would have added reads as zeros. A file's size
 *       is any that it has had since its last sync. Each creation, rename and deletion since the last sync of the
 *       folder is kept or lost on its own; syncing a file does nothing for its name.
 *   <li><b>Kill</b>, at any step. The write at hand may be cut short. The cache lives on, and so does the risk to all
 *       that is unsynced in it.
 *   <li><b>Full disk.</b> Space is counted in sectors. A write that needs more than is free writes what fits and
 *       throws {@link DiskFullException}, as does creating a file; overwriting needs none. Another program can take
 *       and free space at any step.
 *   <li><b>I/O error</b>, on any step. A failed write has written any prefix, and a failed creation, rename or
 *       deletion may have happened. A failed sync writes some sectors and marks the others clean: they can still be
 *       read, but no later sync writes them unless they are written again.
 * <li><b>Bad sector.</b> Every read that touches a byte which a test has named fails.
 *   <li><b>Hard links.</b> A link from elsewhere shares the file's contents, and keeps its space in use.
 * </ul>
 *
 * A file that is open cannot be renamed, replaced or deleted, which Windows may refuse: that fails the test.
 *
 * <p>Synced bytes never change by themselves; a test damages them with {@link #overwrite}.
 */
public final class SimulatedDisk implements Disk {
    public static final int SECTOR_BYTES = 512;

    private static final double[] SURVIVAL_CHANCES = {0, 0.2, 0.5, 0.8, 0.95, 1};

    /** The kinds of I/O step. */
    public enum Step {
        CREATE,
        OPEN,
        INSPECT,
        RENAME,
        DELETE,
        SYNC_FOLDER,
        READ,
        WRITE,
        SYNC,
        TRUNCATE,
        CLOSE
    }

    /** Runs before each step. It makes the step fail by throwing IOException, or ends the process with {@link Halt}. */
    public interface Hook {
        void before(Step step, String name) throws IOException;
    }

    /** Unwinds the code that was running when its process ended. Call {@link #kill} or {@link #cutPower} next. */
    public static final class Halt extends Error {
        public Halt() {
            super(null, null, false, false);
        }
    }

    private final SplittableRandom random;
    private final Map<String, SimulatedFile> names = new TreeMap<>();
    private final Map<String, SimulatedFile> syncedNames = new TreeMap<>();
    private final List<Consumer<Map<String, SimulatedFile>>> unsyncedNameChanges = new ArrayList<>();
    private final Set<SimulatedFile> linkedElsewhere = new LinkedHashSet<>();
    private final Set<Handle> handles = new HashSet<>();
    private final Map<SimulatedFile, Long> badBytes = new HashMap<>();
    private Hook hook = (step, name) -> {};
    private long capacityBytes = 1L << 40;
    private long foreignBytes;
    private long bytesRead;
    private int largestReadBytes;
    private boolean halted;
    private Predicate<String> syncIsIgnored = name -> false;

    public SimulatedDisk(long seed) {
        this.random = new SplittableRandom(seed);
    }

    public void setHook(Hook newHook) {
        hook = newHook;
    }

    /** Makes syncing some files do nothing, as if the call had been left out. The folder has the empty name. */
    public void ignoreSyncs(Predicate<String> ofName) {
        syncIsIgnored = ofName;
    }

    /** Fails every read of one byte of a file, until the file is written there or mended. */
    public void breakAt(String name, long position) {
        badBytes.put(names.get(name), position);
    }

    public void mend() {
        badBytes.clear();
    }

    public void setCapacity(long sizeBytes) {
        capacityBytes = sizeBytes;
    }

    /** Has another program take all the space but so much. */
    public void fill(long leaveBytes) {
        foreignBytes = Math.max(0, capacityBytes - usedBytes() - leaveBytes);
    }

    /** Has the other program give back all that it took. */
    public void free() {
        foreignBytes = 0;
    }

    /** Ends the process that has the files open. */
    public void kill() {
        handles.clear();
        halted = false;
    }

    public void cutPower() {
        kill();
        double nameChance = survivalChance();
        for (Consumer<Map<String, SimulatedFile>> change : unsyncedNameChanges) {
            if (random.nextDouble() < nameChance) {
                change.accept(syncedNames);
            }
        }
        unsyncedNameChanges.clear();
        names.clear();
        names.putAll(syncedNames);
        for (SimulatedFile file : names.values()) {
            file.syncInPart(random, survivalChance());
            file.dropCache();
        }
    }

    /** Links to a file from outside the folder, as a backup does, and returns a way to read through that link. */
    public Supplier<byte[]> hardLink(String name) {
        SimulatedFile file = names.get(name);
        linkedElsewhere.add(file);
        return file::contents;
    }

    /** Returns the files' names. Like all that {@link Disk} does not declare, it is not a step. */
    public List<String> names() {
        return List.copyOf(names.keySet());
    }

    public byte[] contents(String name) {
        return names.get(name).contents();
    }

    /** Gives a file, which need not exist, other contents for good. */
    public void overwrite(String name, byte[] contents) {
        SimulatedFile file = names.computeIfAbsent(name, absent -> new SimulatedFile());
        syncedNames.put(name, file);
        file.overwrite(contents);
    }

    /** Returns a roomy disk without faults, on which all that can be read here is synced. */
    public SimulatedDisk copy() {
        SimulatedDisk copy = new SimulatedDisk(0);
        names.forEach((name, file) -> copy.overwrite(name, file.contents()));
        return copy;
    }

    /** Returns the space that the folder's files take, and those that only a hard link keeps. */
    public long usedBytes() {
        long used = 0;
        for (SimulatedFile file : names.values()) {
            used += linkedElsewhere.contains(file) ? 0 : inSectors(file.size());
        }
        for (SimulatedFile file : linkedElsewhere) {
            used += inSectors(file.size());
        }
        return used;
    }

    /** Returns how many bytes have been read through {@link DiskFile}, ever. */
    public long bytesRead() {
        return bytesRead;
    }

    /** Returns the most that one read has taken, ever, and so the size of the largest buffer that was filled. */
    public int largestReadBytes() {
        return largestReadBytes;
    }

    public int openFiles() {
        return handles.size();
    }

    @Override
    public DiskFile create(String name) throws IOException {
        step(Step.CREATE, name, () -> createFile(name));
        if (!createFile(name)) {
            throw new DiskFullException(describe(name), null);
        }
        return new Handle(name, true);
    }

    @Override
    public DiskFile open(String name) throws IOException {
        step(Step.OPEN, name);
        return new Handle(name, true);
    }

    @Override
    public DiskFile openToRead(String name) throws IOException {
        step(Step.OPEN, name);
        return new Handle(name, false);
    }

    @Override
    public List<String> list() throws IOException {
        step(Step.INSPECT, "");
        return names();
    }

    @Override
    public long sizeBytes(String name) throws IOException {
        step(Step.INSPECT, name);
        return require(name).size();
    }

    @Override
    public void rename(String from, String to) throws IOException {
        SimulatedFile file = require(from);
        requireClosed(from);
        requireClosed(to);
        Runnable rename = () -> changeNames(folder -> {
            folder.remove(from);
            folder.put(to, file);
        });
        step(Step.RENAME, to, rename);
        rename.run();
    }

    @Override
    public void delete(String name) throws IOException {
        requireClosed(name);
        Runnable delete = () -> changeNames(folder -> folder.remove(name));
        step(Step.DELETE, name, delete);
        delete.run();
    }

    @Override
    public void syncFolder() throws IOException {
        step(Step.SYNC_FOLDER, "");
        if (!syncIsIgnored.test("")) {
            unsyncedNameChanges.forEach(change -> change.accept(syncedNames));
            unsyncedNameChanges.clear();
        }
    }

    @Override
    public boolean isShared(String name) throws IOException {
        step(Step.INSPECT, name);
        SimulatedFile file = require(name);
        return linkedElsewhere.contains(file) || Collections.frequency(names.values(), file) > 1;
    }

    @Override
    public long freeBytes() throws IOException {
        step(Step.INSPECT, "");
        return roomBytes();
    }

    @Override
    public String describe(String name) {
        return "simulated/" + name;
    }

    @Override
    public void close() {}

    private double survivalChance() {
        return SURVIVAL_CHANCES[random.nextInt(SURVIVAL_CHANCES.length)];
    }

    private static long inSectors(long sizeBytes) {
        return (sizeBytes + SECTOR_BYTES - 1) / SECTOR_BYTES * SECTOR_BYTES;
    }

    private long roomBytes() {
        return Math.max(0, capacityBytes - foreignBytes - usedBytes()) / SECTOR_BYTES * SECTOR_BYTES;
    }

    private SimulatedFile require(String name) throws NoSuchFileException {
        SimulatedFile file = names.get(name);
        if (file == null) {
            throw new NoSuchFileException(describe(name));
        }
        return file;
    }

    private void requireClosed(String name) {
        SimulatedFile file = names.get(name);
        if (handles.stream().anyMatch(handle -> handle.file == file)) {
            throw new AssertionError(name + " is renamed, replaced or deleted while it is open");
        }
    }

    /** As on a real file system, a file that has the name is emptied, hard links and all. */
    private boolean createFile(String name) {
        if (names.containsKey(name)) {
            names.get(name).truncate(0);
        } else if (roomBytes() > 0) {
            SimulatedFile file = new SimulatedFile();
            changeNames(folder -> folder.put(name, file));
        }
        return names.containsKey(name);
    }

    private void changeNames(Consumer<Map<String, SimulatedFile>> change) {
        change.accept(names);
        unsyncedNameChanges.add(change);
    }

    private void step(Step step, String name) throws IOException {
        step(step, name, () -> {});
    }

    /** Consults the hook. If that fails the step or ends the process, the step may still have had some effect. */
    private void step(Step step, String name, Runnable effect) throws IOException {
        try {
            hook.before(step, name);
        } catch (IOException | Halt e) {
            halted |= e instanceof Halt;
            if (random.nextBoolean()) {
                effect.run();
            }
            throw e;
        }
    }

    private final class Handle implements DiskFile {
        private final String name;
        private final SimulatedFile file;
        private final boolean writable;

        Handle(String name, boolean writable) throws NoSuchFileException {
            this.name = name;
            this.file = require(name);
            this.writable = writable;
            handles.add(this);
        }

        @Override
        public void read(ByteBuffer into, long position) throws IOException {
            requireOpen(false);
            step(Step.READ, name);
            if (coversBadByte(position, into.remaining())) {
                throw new IOException("cannot read " + describe(name) + ": Input/output error");
            }
            int count = file.read(into, position);
            bytesRead += count;
            largestReadBytes = Math.max(largestReadBytes, count);
        }

        @Override
        public void write(ByteBuffer from, long position) throws IOException {
            requireOpen(true);
            step(Step.WRITE, name, () -> writeWhatFits(from, position, random.nextInt(from.remaining() + 1)));
            writeWhatFits(from, position, from.remaining());
            if (from.hasRemaining()) {
                throw new DiskFullException(describe(name), null);
            }
        }

        @Override
        public void sync() throws IOException {
            requireOpen(false);
            try {
                step(Step.SYNC, name);
            } catch (IOException e) {
                file.syncInPart(random, survivalChance());
                throw e;
            }
            if (!syncIsIgnored.test(name)) {
                file.sync();
            }
        }

        @Override
        public void truncate(long sizeBytes) throws IOException {
            requireOpen(true);
            Runnable truncate = () -> file.truncate(Math.toIntExact(sizeBytes));
            step(Step.TRUNCATE, name, truncate);
            truncate.run();
        }

        @Override
        public long sizeBytes() throws IOException {
            requireOpen(false);
            step(Step.INSPECT, name);
            return file.size();
        }

        @Override
        public void close() throws IOException {
            if (handles.remove(this) && !halted) {
                step(Step.CLOSE, name);
            }
        }

        private boolean coversBadByte(long position, int count) {
            Long bad = badBytes.get(file);
            return bad != null && position <= bad && bad < position + count;
        }

        private void writeWhatFits(ByteBuffer from, long position, int count) {
            if (coversBadByte(position, count)) {
                badBytes.remove(file);
            }
            long ownedBytes = inSectors(file.size());
            long fitting = position + count <= ownedBytes ? count : Math.max(0, ownedBytes + roomBytes() - position);
            file.write(from, Math.toIntExact(position), (int) Math.min(count, fitting));
        }

        private void requireOpen(boolean toWrite) throws ClosedChannelException {
            if (!handles.contains(this)) {
                throw new ClosedChannelException();
            }
            if (toWrite && !writable) {
                throw new NonWritableChannelException();
            }
        }
    }
}
