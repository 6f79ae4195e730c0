package dev.braidmq.store.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What very many short sequences take, during a checkpoint and after it. */
class TailSealingTest {
    private static final int COUNT = 3000;
    private static final int MAX_TAIL_ENTRIES = 100;

    private final Index index = new Index();
    private final Folder folder = Folder.create(new SimulatedDisk(1), 7);
    private long fileNumber;

    TailSealingTest() throws IOException {}

    @Test
    void oneCheckpointSealsOnlySoManyTailsTheLongestFirst() throws IOException {
        appendToAll(3);
        append(COUNT - 1);

        assertThat(checkpoint()).hasSize(1024).anyMatch(written -> written.sequenceId() == COUNT - 1);
        assertThat(index.deferredEntries()).isEqualTo(index.residentEntries()).isEqualTo(3L * (COUNT - 1024));

        checkpointUntilNothingIsDeferred();
        assertThat(index.residentEntries()).isZero();
    }

    @Test
    void tailsThatAreSmallerThanAPageStayAndCallForNoFurtherCheckpoint() throws IOException {
        appendToAll(2);

        assertThat(checkpoint()).isEmpty();
        assertThat(index.deferredEntries()).isZero();
    }

    @Test
    void aSequenceOfAFewEntriesHasOnePageAndNoTailHoweverSlowlyItGrew() throws IOException {
        appendToAll(2);
        for (int round = 0; round < 5; round++) {
            appendToAll(1);
            checkpointUntilNothingIsDeferred();
        }

        assertThat(index.freeze(MAX_TAIL_ENTRIES))
                .hasSize(COUNT)
                .allMatch(image -> image.tail() == null && image.pages().size() == 1)
                .allMatch(image -> image.pages().get(0).count() == 7);
    }

    private void appendToAll(int count) {
        for (int n = 0; n < count * COUNT; n++) {
            append(n % COUNT);
        }
    }

    private void append(long id) {
        Sequence sequence = index.open(id);
        sequence.append(sequence.endOffset(), Entry.unpack(new long[Entry.WORDS], 0));
    }

    private void checkpointUntilNothingIsDeferred() throws IOException {
        do {
            checkpoint();
        } while (index.deferredEntries() > 0);
    }

    private List<IndexWriter.Written> checkpoint() throws IOException {
        IndexWriter writer = new IndexWriter(folder, ++fileNumber, file -> false, (id, page, cause) -> {
            throw cause;
        });
        List<IndexWriter.Written> written =
                writer.write(folder, index.freeze(MAX_TAIL_ENTRIES)).written();
        index.install(written);
        return written;
    }
}
