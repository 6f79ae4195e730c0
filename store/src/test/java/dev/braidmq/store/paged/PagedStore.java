package dev.braidmq.store.paged;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.store.StateMachine;
import dev.braidmq.store.Store;
import dev.braidmq.store.StoreOptions;
import dev.braidmq.store.StoreThreads;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Recordable;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.Held;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** A real store on a simulated disk, whose only state is its paged map, beside a model. One thread plays all of its threads. */
final class PagedStore implements StateMachine, Store.Listener {
    static final int SEGMENT_BYTES = 32 << 10;
    static final byte[] START = {};

    private static final int COUNT_TYPE = 2;

    final SimulatedDisk disk;
    final NavigableMap<byte[], Edit> model = new TreeMap<>(Arrays::compareUnsigned);
    final ArrayDeque<Runnable> engine = new ArrayDeque<>();
    final ArrayDeque<Runnable> sync = new ArrayDeque<>();
    final ArrayDeque<Runnable> reads = new ArrayDeque<>();
    final ArrayDeque<Runnable> maintenance = new ArrayDeque<>();
    long limitBytes;
    PagedMap map;
    Store store;

    private final List<Edit> history = new ArrayList<>();

    /** How many edits had been made by each address at which a batch ended. */
    private final NavigableMap<Long, Integer> flushed = new TreeMap<>();

    private int committedEdits;
    private int appliedEdits;

    PagedStore(SimulatedDisk disk, long limitBytes) {
        this.disk = disk;
        this.limitBytes = limitBytes;
    }

    static PagedStore started(long limitBytes) throws IOException {
        PagedStore paged = new PagedStore(new SimulatedDisk(1), limitBytes);
        paged.open();
        return paged;
    }

    static byte[] key(int number) {
        return ("key:" + (1_000_000 + number)).getBytes(StandardCharsets.US_ASCII);
    }

    static NavigableMap<byte[], Edit> range(NavigableMap<byte[], Edit> of, byte[] from, byte[] to) {
        if (to == null) {
            return of.tailMap(from, true);
        }
        return of.subMap(from, true, Arrays.compareUnsigned(from, to) < 0 ? to : from, false);
    }

    /** Starts a process. The model goes back to the last edit that has survived, which no commit may be beyond. */
    void open() throws IOException {
        List.of(engine, sync, reads, maintenance).forEach(ArrayDeque::clear);
        flushed.clear();
        appliedEdits = 0;
        store = null;
        Index index = new Index();
        map = index.paged();
        map.limitMemory(limitBytes);
        store = Store.open(
                disk,
                new StoreOptions(true, 0, SEGMENT_BYTES, 2000),
                new StoreThreads(engine::add, sync::add, reads::add, maintenance::add, () -> 0),
                new SplittableRandom(1),
                index,
                this,
                this);
        assertThat(appliedEdits).isBetween(committedEdits, history.size());
        committedEdits = appliedEdits;
        history.subList(appliedEdits, history.size()).clear();
        model.clear();
        history.forEach(edit -> edit.applyTo(model));
    }

    /** Starts another store on a copy of the folder. */
    PagedStore reopenedOn(SimulatedDisk copy) throws IOException {
        PagedStore other = new PagedStore(copy, limitBytes);
        other.history.addAll(history);
        other.committedEdits = committedEdits;
        other.open();
        return other;
    }

    void restart() throws IOException {
        disk.cutPower();
        open();
    }

    void record(Edit edit) {
        store.append(edit);
        history.add(edit);
        appliedEdits++;
        assertThat(edit.applyTo(map)).isEqualTo(edit.applyTo(model));
    }

    /** Puts an entry that holds a new blob. Both have the same bytes. */
    void recordWithBlob(byte[] key, byte[] value) {
        BlobRef blob = store.appendBlob(List.of(), new FieldWriter(), ByteBuffer.wrap(value));
        record(Edit.put(key, value, new Held(blob, false)));
    }

    void flush() {
        flushed.put(store.flush(), history.size());
    }

    /** Records an edit as a well-behaved client does. */
    void commit(Edit edit) {
        record(edit);
        flush();
        drain();
    }

    void fill(int count, int valueBytes) {
        for (int i = 0; i < count; i++) {
            commit(Edit.put(key(i), Arrays.copyOf(key(i), valueBytes)));
        }
    }

    void drain() {
        while (run(engine) || run(sync) || run(reads) || run(maintenance)) {
            // Each task may have added others.
        }
    }

    boolean run(ArrayDeque<Runnable> thread) {
        Runnable task = thread.poll();
        if (task != null) {
            task.run();
        }
        return task != null;
    }

    void idle(int seconds) {
        for (int i = 0; i < seconds * 1000 / Store.TICK_MILLIS; i++) {
            store.tick();
            drain();
        }
    }

    List<String> files(FileKind kind) {
        return kind.among(disk.names());
    }

    long sizeOf(FileKind kind) {
        return files(kind).stream()
                .mapToLong(name -> disk.contents(name).length)
                .sum();
    }

    /** Compares every entry with the model, and reads the blobs that it holds. */
    void verify() throws IOException {
        assertThat(map.size()).isEqualTo(model.size());
        PagedCursor cursor = map.ascending(START, null);
        for (Map.Entry<byte[], Edit> expected : model.entrySet()) {
            requireNext(cursor, expected);
            for (Held held : cursor.held()) {
                Blob blob = store.fetcher().peek(held.blob());
                blob = blob != null
                        ? blob
                        : store.fetcher().readNow(List.of(held.blob()).iterator());
                assertThat(blob.payload().rest()).isEqualTo(ByteBuffer.wrap(cursor.value()));
            }
        }
        assertThat(cursor.next()).isFalse();
    }

    static void requireNext(PagedCursor cursor, Map.Entry<byte[], Edit> expected) {
        if (!cursor.next()
                || !Arrays.equals(cursor.key(), expected.getKey())
                || !Arrays.equals(cursor.value(), expected.getValue().value())
                || !cursor.held().equals(expected.getValue().held())) {
            throw new AssertionError("the cursor did not give the entry " + Arrays.toString(expected.getKey()));
        }
    }

    @Override
    public void apply(int format, int type, FieldReader fields) {
        if (type == COUNT_TYPE) {
            appliedEdits = fields.integer();
        } else {
            Edit.read(fields).applyTo(map);
            appliedEdits++;
        }
    }

    @Override
    public List<? extends Recordable> snapshot() {
        return List.of(new Count(appliedEdits));
    }

    @Override
    public void batchClosing() {}

    @Override
    public void progressed() {
        Map.Entry<Long, Integer> committed = flushed.floorEntry(store.committedAddress());
        committedEdits = Math.max(committedEdits, committed == null ? 0 : committed.getValue());
    }

    @Override
    public void failed(Throwable cause) {
        throw new AssertionError("the store failed", cause);
    }

    private record Count(int edits) implements Recordable {
        @Override
        public int type() {
            return COUNT_TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(edits);
        }
    }
}
