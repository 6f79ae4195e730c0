package dev.braidmq.store.log;

import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * Which file holds which addresses. Any thread may call it. A file leaves only while no {@link LogReader} is open,
 * so one that has left can be deleted or overwritten at once.
 */
public final class LogFiles {
    private final Folder folder;
    private final ConcurrentSkipListMap<Long, LogFile> byAddress = new ConcurrentSkipListMap<>();
    private final List<String> superseded = new ArrayList<>();
    private final ReadWriteLock lock = new ReentrantReadWriteLock();

    /** Finds the log's files by their names, without opening any. */
    public LogFiles(Folder folder) throws IOException {
        this.folder = folder;
        List<String> names = folder.disk().list();
        List<String> packs = new ArrayList<>(FileKind.PACK.among(names));
        packs.sort(Comparator.comparingLong(name -> FileKind.number(name) - FileKind.lastNumber(name)));
        for (String name : packs) {
            discover(new LogFile(name, FileKind.number(name), true));
        }
        for (String name : FileKind.SEGMENT.among(names)) {
            discover(new LogFile(name, FileKind.number(name), false));
        }
    }

    /** Files come widest first. One within a pack's range is what that pack replaced just before a crash. */
    private void discover(LogFile file) throws IOException {
        LogFile before = holding(file.fromAddress());
        boolean covered = before != null && before.isPack() && file.fromAddress() < FileKind.lastNumber(before.name());
        if (covered || (file.isPack() && folder.disk().sizeBytes(file.name()) == 0)) {
            superseded.add(file.name());
        } else {
            add(file);
        }
    }

    /** Deletes the files that were found to hold nothing that another does not. */
    public void deleteSuperseded() throws IOException {
        for (String name : superseded) {
            folder.disk().delete(name);
        }
        superseded.clear();
    }

    void supersede(LogFile file) {
        byAddress.remove(file.fromAddress());
        superseded.add(file.name());
    }

    public void add(LogFile file) {
        byAddress.put(file.fromAddress(), file);
    }

    /** Returns the files, oldest first. */
    public List<LogFile> all() {
        return List.copyOf(byAddress.values());
    }

    public boolean isEmpty() {
        return byAddress.isEmpty();
    }

    LogFile newest() {
        return byAddress.lastEntry().getValue();
    }

    /** Returns the only file that can hold an address. */
    @Nullable
    LogFile holding(long address) {
        return valueOf(byAddress.floorEntry(address));
    }

    @Nullable
    LogFile after(LogFile file) {
        return valueOf(byAddress.higherEntry(file.fromAddress()));
    }

    /** Takes files out of the log and puts a pack, if there is one, in their place. */
    public void replace(List<LogFile> files, @Nullable LogFile pack) {
        lock.writeLock().lock();
        try {
            files.forEach(file -> byAddress.remove(file.fromAddress()));
            if (pack != null) {
                add(pack);
            }
        } finally {
            lock.writeLock().unlock();
        }
    }

    /** Opens a reader, which the same thread must close. */
    public LogReader openReader() {
        Lock held = lock.readLock();
        held.lock();
        return new LogReader(folder, this, held);
    }

    private static @Nullable LogFile valueOf(Map.@Nullable Entry<Long, LogFile> entry) {
        return entry == null ? null : entry.getValue();
    }
}
