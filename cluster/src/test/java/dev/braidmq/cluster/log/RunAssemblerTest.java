package dev.braidmq.cluster.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.cluster.raft.CommittedEntry;
import dev.braidmq.cluster.raft.EntryId;
import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FormatRange;
import dev.braidmq.store.log.Batch;
import dev.braidmq.store.log.LogPosition;
import dev.braidmq.store.log.LogTail;
import dev.braidmq.store.log.ReceivedBatches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a {@link Proposer} sends, as a {@link RunAssembler} reads it back. */
class RunAssemblerTest {
    private static final List<Voter> VOTERS = List.of(new Voter("n1~1", "127.0.0.1:1"));

    private final RunAssembler assembler = new RunAssembler(SnapshotPoint.founding(7, LogPosition.START, VOTERS));
    private long index;

    @Test
    void batchesThatWaitTogetherShareAnEntryUpToARest() throws Exception {
        Leader leader = new Leader(2);
        leader.log(10);
        leader.log(20);
        leader.proposer.rest();
        leader.log(300_000);
        List<byte[]> entries = leader.send(2);

        RunAssembler.Assembled first = add(2, entries.get(0));
        RunAssembler.Assembled second = add(2, entries.get(1));

        assertThat(first.run().endsAtRest()).isTrue();
        assertThat(second.run().endsAtRest()).isFalse();
        assertThat(applied(first.batches())).isEqualTo(2);
        assertThat(assembler.address()).isEqualTo(leader.tail.endAddress());
    }

    @Test
    void aBatchLargerThanAnEntryCountsOnlyWhenItIsWhole() throws Exception {
        Leader leader = new Leader(2);
        leader.log(2 * Raft.MAX_ENTRY_BYTES);
        List<byte[]> pieces = leader.send(3);

        assertThat(pieces).allMatch(piece -> piece.length <= Raft.MAX_ENTRY_BYTES);
        assertThat(add(2, pieces.get(0))).isNull();
        assertThat(add(2, pieces.get(1))).isNull();
        assertThat(assembler.snapshotPoint())
                .as("no node can start within a batch")
                .isNull();
        assertThat(applied(add(2, pieces.get(2)).batches())).isEqualTo(1);
        assertThat(assembler.snapshotPoint().address()).isEqualTo(leader.tail.endAddress());
    }

    @Test
    void ignoresWhatADeposedEngineLeftOrSentLate() throws Exception {
        Leader deposed = new Leader(2);
        deposed.log(2 * Raft.MAX_ENTRY_BYTES);
        List<byte[]> pieces = deposed.send(3);
        Leader next = new Leader(3);
        next.log(10);
        Leader rival = new Leader(3);
        rival.log(11);

        assertThat(add(2, pieces.get(0))).isNull();
        assertThat(add(2, pieces.get(2))).as("after a piece was refused").isNull();
        for (byte[] piece : pieces) {
            assertThat(add(3, piece)).as("in another term").isNull();
        }
        assertThat(add(3, next.send(1).get(0))).isNotNull();
        assertThat(add(3, rival.send(1).get(0)))
                .as("from where the log once ended")
                .isNull();
        assertThat(assembler.checksum()).isEqualTo(next.tail.closed().previousCrc());
    }

    @Test
    @Timeout(30)
    void aHugeBatchIsProposedNoFasterThanRatisAnswers() throws Exception {
        BlockingQueue<CompletableFuture<Void>> answers = new LinkedBlockingQueue<>();
        Proposer.Log log = entry -> {
            CompletableFuture<Void> answer = new CompletableFuture<>();
            answers.add(answer);
            return answer;
        };
        Proposer proposer = new Proposer(log, 2, 0, 0, () -> {});
        Batch.Span span = new Batch.Span(ByteBuffer.allocate(1 << 20), 0, 1 << 20);
        proposer.propose(new Batch(0, 40 << 20, Collections.nCopies(40, span)));
        Thread proposing = new Thread(proposer::run);
        proposing.start();
        while (proposing.getState() != Thread.State.WAITING || answers.size() < 16) {
            Thread.onSpinWait();
        }

        assertThat(answers).hasSize(Proposer.MAX_UNANSWERED_BYTES / Raft.MAX_ENTRY_BYTES);
        for (int piece = 0; piece < 41; piece++) {
            answers.take().complete(null);
        }
        proposer.close();
    }

    @Test
    void aRefusedEntryBreaksTheProposer() {
        Proposer proposer = new Proposer(entry -> CompletableFuture.failedFuture(new IOException()), 2, 0, 0, () -> {});
        proposer.rest();
        proposer.rest();

        proposer.run();

        assertThat(proposer.isBroken()).isTrue();
    }

    private RunAssembler.Assembled add(long term, byte[] entry) {
        return assembler.add(new CommittedEntry(new EntryId(term, ++index), ByteBuffer.wrap(entry), null), true);
    }

    private static int applied(ByteBuffer bytes) {
        List<Batch> batches = new ArrayList<>();
        ReceivedBatches.apply(
                7, FormatRange.CURRENT, LogPosition.START, bytes, (format, type, fields) -> {}, batches::add);
        return batches.size();
    }

    private static final class Leader {
        final LogTail tail = new LogTail(7, LogPosition.START, 4096, 0);
        final BlockingQueue<byte[]> sent = new LinkedBlockingQueue<>();
        final Proposer proposer;

        Leader(long term) {
            proposer = new Proposer(entry -> CompletableFuture.completedFuture(sent.add(entry)), term, 0, 0, () -> {});
        }

        void log(int bodyBytes) {
            tail.addBlob(List.of(), new FieldWriter(), ByteBuffer.allocate(bodyBytes));
            proposer.propose(tail.closeBatch(0));
        }

        List<byte[]> send(int count) throws InterruptedException {
            new Thread(proposer::run).start();
            List<byte[]> entries = new ArrayList<>();
            while (entries.size() < count) {
                entries.add(Objects.requireNonNull(sent.poll(15, TimeUnit.SECONDS)));
            }
            proposer.close();
            return entries;
        }
    }
}
