package dev.braidmq.store;

import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.Recordable;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.log.Batch;
import dev.braidmq.store.log.LogPosition;
import dev.braidmq.store.log.ReceivedBatches;
import dev.braidmq.store.log.SegmentWriter;
import dev.braidmq.store.log.Spares;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The log of a cluster's stopped node, to which batches are added without being applied. The next start does that. */
public final class OfflineLog implements Closeable {
    private final StateMachine unapplied = new Unapplied();
    private final Folder folder;
    private final SegmentWriter writer;
    private LogPosition end;

    public OfflineLog(Disk disk) throws IOException {
        this.folder = Folder.open(disk);
        StoreOptions options = StoreOptions.of(false, 0).asReplica();
        Recovery recovered = Recovery.toRun(folder, options, new Index(), unapplied);
        recovered.repair();
        int segmentBytes = options.segmentBytes();

        this.end = recovered.end();
        this.writer = new SegmentWriter(
                folder, recovered.files(), new Spares(folder, segmentBytes), segmentBytes, 0, end.address());
    }

    public LogPosition end() {
        return end;
    }

    /**
     * Adds whole batches that start at an address, not beyond the end. Those that the log holds are passed over.
     *
     * @throws IllegalArgumentException if they do not continue the log
     */
    public void append(long address, ByteBuffer batches) throws IOException {
        long held = end.address() - address;
        if (held < batches.remaining()) {
            ByteBuffer news = batches.slice(batches.position() + (int) held, batches.remaining() - (int) held);
            List<Batch> verified = new ArrayList<>();
            end = ReceivedBatches.apply(folder.id(), folder.formats(), end, news, unapplied, verified::add);
            writer.write(verified);
        }
    }

    public void sync() throws IOException {
        writer.sync();
    }

    @Override
    public void close() throws IOException {
        writer.close();
    }

    private static final class Unapplied implements StateMachine {
        @Override
        public void apply(int format, int type, FieldReader fields) {}

        @Override
        public List<Recordable> snapshot() {
            throw new IllegalStateException("a log that is not applied has no state");
        }
    }
}
