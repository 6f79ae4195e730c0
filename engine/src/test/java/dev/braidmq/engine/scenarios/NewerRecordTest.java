package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.store.Replica;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.NewerFormatException;
import dev.braidmq.store.format.Recordable;
import dev.braidmq.store.log.LogPosition;
import dev.braidmq.store.log.LogTail;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** What a later release wrote passes its checksums, and is never called damage, cut off or passed over. */
class NewerRecordTest {
    private static final int UNKNOWN_TYPE = 109;
    private static final int KEY_EDITED = 80;
    private static final int EPOCH_STARTED = 1;

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final LogPosition end;

    NewerRecordTest() throws IOException {
        TestBroker broker = new TestBroker(disk, TestBroker.SMALL);
        broker.stop();
        end = broker.engine().logEnd();
        disk.overwrite("left-by-a-crash.braid-tmp", new byte[1]);
    }

    @Test
    void aRecordInTheLog() throws IOException {
        log(batchOf(UNKNOWN_TYPE, out -> out.number(1)));

        assertRefusedUntouched(".seg holds a record of type 109, which is newer than this release");
    }

    @Test
    void anEditOfAKey() throws IOException {
        log(batchOf(
                KEY_EDITED,
                out -> out.bytes(new byte[] {'/'})
                        .number(0)
                        .bytes(new byte[] {'k'})
                        .number(200)));

        assertRefusedUntouched(".seg holds a key's edit of type 200, which is newer");
    }

    @Test
    void aBatchOfKnownRecordsInALaterFormat() throws IOException {
        ByteBuffer batch = batchOf(EPOCH_STARTED, out -> {});
        log(batch.putInt(0, batch.getInt(0) + 1).putInt(4, batch.getInt(4) + 1));

        assertRefusedUntouched(".seg holds a batch of format version " + (FileHeader.VERSION + 1));
    }

    @Test
    void aRecordInACheckpoint() {
        String name = FileKind.CHECKPOINT.among(disk.names()).get(0);
        ByteBuffer file = ByteBuffer.wrap(disk.contents(name));
        int checksumAt = file.limit() - Integer.BYTES;
        FieldReader fields = new FieldReader(file, FileHeader.BYTES, checksumAt);
        // The position, three empty lists, an empty paged map and the count of records come before the first record's
        // type.
        for (int i = 0; i < 11; i++) {
            fields.number();
        }
        file.put(checksumAt - fields.rest().remaining(), (byte) UNKNOWN_TYPE);
        file.putInt(checksumAt, FileHeader.checksum(file.slice(FileHeader.BYTES, checksumAt - FileHeader.BYTES)));
        disk.overwrite(name, file.array());

        assertRefusedUntouched(name + " holds a record of type 109, which is newer");
    }

    @Test
    void aRecordFromAnotherNode() throws IOException {
        Node.Options options = new Node.Options(TestBroker.SMALL.store().asReplica(), 2048, false);
        Replica replica = new Node(disk, options, 1, Node.START_MILLIS).engine.follow();
        ByteBuffer batch = batchOf(UNKNOWN_TYPE, out -> {});

        assertThatThrownBy(() -> replica.receive(end.address(), batch, true))
                .cause()
                .isInstanceOf(NewerFormatException.class);
        assertThat(replica.end()).isEqualTo(end);
    }

    private ByteBuffer batchOf(int type, Consumer<FieldWriter> fields) throws IOException {
        LogTail tail = new LogTail(Folder.open(disk).id(), end, 4096, 0);
        tail.add(new Recordable() {
            @Override
            public int type() {
                return type;
            }

            @Override
            public void writeTo(FieldWriter out) {
                fields.accept(out);
            }
        });
        return tail.closeBatch(end.address()).spans().get(0).bytes();
    }

    private void log(ByteBuffer batch) {
        String name = FileKind.SEGMENT.fileName(0);
        int sizeBytes = FileHeader.BYTES + (int) end.address();
        ByteBuffer file = ByteBuffer.allocate(sizeBytes + batch.remaining());
        disk.overwrite(
                name, file.put(disk.contents(name), 0, sizeBytes).put(batch).array());
    }

    private void assertRefusedUntouched(String text) {
        SimulatedDisk before = disk.copy();
        List<String> findings = new ArrayList<>();

        assertThatThrownBy(() -> new TestBroker(disk, TestBroker.SMALL))
                .isInstanceOf(NewerFormatException.class)
                .hasMessageContaining(text);
        assertThatThrownBy(() -> new DataInspector(disk, findings::add))
                .isInstanceOf(NewerFormatException.class)
                .hasMessageContaining(text);

        assertThat(findings).isEmpty();
        assertThat(disk.names())
                .isEqualTo(before.names())
                .allSatisfy(name -> assertThat(disk.contents(name)).isEqualTo(before.contents(name)));
    }
}
