package dev.braidmq.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.braidmq.cluster.link.Rpc;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.proto.RaftProtos.RaftGroupIdProto;
import org.apache.ratis.proto.RaftProtos.RaftPeerProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.CodeInjectionForTesting;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One real Ratis, as n1, whose disk and fellow member misbehave. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RaftTest {
    private static final UUID GROUP = UUID.fromString("00000000-0000-0000-0000-004252414944");
    private static final Voter SELF = new Voter("n1~1", "127.0.0.1:1");
    private static final InetSocketAddress UNUSED = new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
    private static final EntryId FOUNDING = new EntryId(1, 0);
    private static final int ENTRY_BYTES = 50_000;
    private static final String LOG_WRITER = "SegmentedRaftLogWorker.runWorker";

    @TempDir
    Path folder;

    private Path current;
    private FakePeer peer;
    private Raft raft;

    @BeforeEach
    void listen() throws IOException {
        current = folder.resolve(GROUP.toString()).resolve("current");
        peer = new FakePeer();
    }

    @AfterEach
    void close() throws IOException {
        if (raft != null) {
            raft.close();
        }
        peer.close();
    }

    @Test
    void aLeaderWhoseDiskHangsLetsAnotherLead() throws Exception {
        CompletableFuture<Boolean> disk = new CompletableFuture<>();
        CodeInjectionForTesting.put(LOG_WRITER, (self, other, arguments) -> disk.join());
        try {
            peer.agrees = true;
            start(FOUNDING);
            peer.led.await();
            assertThat(grantsPreVote()).isFalse();

            await().atMost(Duration.ofSeconds(30)).until(() -> {
                peer.clock.advanceMillis(RatisSettings.STALL_TIMEOUT.toMillis());
                return grantsPreVote();
            });
        } finally {
            CodeInjectionForTesting.remove(LOG_WRITER);
            disk.complete(true);
        }
    }

    @Test
    void startsAgainAfterClosingItselfDuringAnAppend() throws IOException {
        start(FOUNDING);
        append(FOUNDING, 2, 1);
        // A new term ends the segment, and Ratis closes itself if that is gone.
        Files.delete(current.resolve("log_inprogress_1"));

        assertThatThrownBy(() -> append(new EntryId(2, 1), 3, 1)).hasMessageContaining("closed itself");
        assertThat(raft.isAlive()).isFalse();

        start(FOUNDING);
        assertThat(raft.isAlive()).isTrue();
    }

    @Test
    void onlyAPreVoteIsGivenUpOnBeforeTheElectionEnds() throws IOException {
        peer.agrees = true;
        peer.voteMillis = RatisSettings.PRE_VOTE_TIMEOUT.toMillis() + 300;
        Transport transport = new Transport(peer, UNUSED, new VoteSync(folder, peer));
        transport.addRaftPeers(List.of(peer.voter.toPeer()));
        RequestVoteRequestProto.Builder vote =
                RequestVoteRequestProto.newBuilder().setServerRequest(between(SELF, peer.voter));

        assertThat(transport.requestVote(vote.build()).getServerReply().getSuccess())
                .isTrue();
        // Late enough that a caller who is slow to wake up finds no answer either.
        peer.voteMillis = RatisSettings.VOTE_TIMEOUT.toMillis() - 300;
        assertThatThrownBy(() -> transport.requestVote(vote.setPreVote(true).build()))
                .hasMessageContaining("in time");
    }

    @Test
    void aPreVoteNeedsNoDisk() throws IOException {
        start(FOUNDING);
        Files.move(current, folder.resolve("away"));

        assertThat(grantsPreVote()).isTrue();
    }

    @Test
    void aStartDropsALogThatEndsBeforeTheSnapshotAndRewritesASoundOne() throws IOException {
        start(FOUNDING);
        append(FOUNDING, 2, 1);
        append(new EntryId(2, 1), 3, 4);
        raft.close();
        Path segment = current.resolve("log_inprogress_2");
        byte[] bytes = Files.readAllBytes(segment);
        bytes[ENTRY_BYTES * 3 / 2] ^= 1;
        Files.write(segment, bytes);
        EntryId snapshot = new EntryId(3, 4);

        start(snapshot);
        assertThat(raft.last()).isEqualTo(snapshot);
        assertThat(raft.term()).isEqualTo(3);
        append(snapshot, 3, 2);
        raft.close();
        Path sound = current.resolve("log_inprogress_5");
        byte[] before = Files.readAllBytes(sound);
        Files.setLastModifiedTime(sound, FileTime.fromMillis(0));

        start(snapshot);
        assertThat(Files.getLastModifiedTime(sound).toMillis()).isPositive();
        assertThat(sound).hasBinaryContent(before);
        assertThat(raft.last()).isEqualTo(new EntryId(3, 6));
    }

    @Test
    void aLateCallToTakeACopyDoesNotHold() throws IOException {
        start(FOUNDING);
        append(FOUNDING, 3, 2);

        assertThat(SnapshotNeeded.decode(new SnapshotNeeded(3, 3).encode()).holdsFor(raft))
                .isTrue();
        assertThat(new SnapshotNeeded(2, 3).holdsFor(raft))
                .as("from a deposed leader")
                .isFalse();
        assertThat(new SnapshotNeeded(3, 2).holdsFor(raft))
                .as("once it has the entry")
                .isFalse();
    }

    @Test
    void aNewVoterIsJoiningUntilTheFormerMembersNoLongerCount() throws IOException {
        start(FOUNDING);
        Voter newcomer = new Voter("n3~1", "127.0.0.1:3");
        RaftConfigurationProto.Builder members = RaftConfigurationProto.newBuilder()
                .addAllPeers(List.of(protoOf(SELF), protoOf(peer.voter), protoOf(newcomer)))
                .addAllOldPeers(List.of(protoOf(SELF), protoOf(peer.voter)));

        append(FOUNDING, 2, 1, LogEntryProto.newBuilder().setConfigurationEntry(members));
        assertThat(raft.voters()).contains(newcomer);
        assertThat(raft.voters()).filteredOn(raft::isJoining).containsExactly(newcomer);

        append(new EntryId(2, 1), 2, 1, LogEntryProto.newBuilder().setConfigurationEntry(members.clearOldPeers()));
        assertThat(raft.isJoining(newcomer)).isFalse();
    }

    @Test
    void aFollowerSyncsTheFolderOfANewSegmentBeforeItsEntries() throws Exception {
        assertThat(Syncs.during(() -> start(FOUNDING)))
                .contains("current", GROUP.toString(), folder.getFileName().toString());
        append(FOUNDING, 2, 1);
        assertThat(Syncs.during(() -> append(new EntryId(2, 1), 2, 1))).containsExactly("log_inprogress_1");

        List<String> synced = Syncs.during(() -> append(new EntryId(2, 2), 2, 200));

        assertSyncedBeforeItsEntries(synced);
    }

    @Test
    void aLeaderSyncsTheFolderOfANewSegmentBeforeItsEntries() throws Exception {
        raft = Raft.start(folder, SELF.id(), UNUSED, FOUNDING, List.of(SELF), peer);
        await().until(() -> raft.leadingTerm() > 0);

        List<String> synced = Syncs.during(() -> {
            for (int i = 0; i < 9; i++) {
                raft.propose(new byte[Raft.MAX_ENTRY_BYTES]).join();
            }
        });

        assertSyncedBeforeItsEntries(synced);
    }

    @Test
    void aSegmentThatIsCutOrReplacedIsSyncedWithItsFolder() throws Exception {
        start(FOUNDING);
        appendUncommitted(FOUNDING, 2, 3);

        assertThat(Syncs.during(() -> appendUncommitted(new EntryId(2, 1), 3, 1)))
                .containsSubsequence("log_1-1", "current", "log_inprogress_2");
        assertSyncedBeforeItsEntries(Syncs.during(() -> appendUncommitted(new EntryId(2, 1), 4, 1)));
    }

    @Test
    void startsOnWhatAPowerCutLeftOfARollAndOfAPurge() throws IOException {
        start(FOUNDING);
        append(FOUNDING, 2, 1);
        append(new EntryId(2, 1), 3, 1);
        append(new EntryId(3, 2), 4, 1);
        append(new EntryId(4, 3), 5, 1);
        raft.close();
        Files.delete(current.resolve("log_2-2"));
        Files.move(current.resolve("log_3-3"), current.resolve("log_inprogress_3"));

        start(new EntryId(3, 2));

        assertThat(raft.read(3).entryId()).isEqualTo(new EntryId(4, 3));
        assertThat(raft.last()).isEqualTo(new EntryId(5, 4));
    }

    @Test
    void aLinkedCopyOfTheLogNeverChanges(@TempDir Path copy) throws IOException {
        start(FOUNDING);
        appendUncommitted(FOUNDING, 2, 2);
        appendUncommitted(new EntryId(2, 2), 3, 1);
        raft.close();
        Path closed = Files.createLink(copy.resolve("closed"), current.resolve("log_1-2"));
        Path open = Files.createLink(copy.resolve("open"), current.resolve("log_inprogress_3"));
        List<byte[]> before = List.of(Files.readAllBytes(closed), Files.readAllBytes(open));

        start(FOUNDING);
        appendUncommitted(new EntryId(3, 3), 3, 1);
        appendUncommitted(new EntryId(2, 1), 4, 1);

        assertThat(closed).hasBinaryContent(before.get(0));
        assertThat(open).hasBinaryContent(before.get(1));
    }

    /** The first sync of a segment is that of its header, and the second that of entries. */
    private void assertSyncedBeforeItsEntries(List<String> synced) throws IOException {
        List<Path> segments = new LogFolder(current).segments();
        String open = segments.get(segments.size() - 1).getFileName().toString();
        assertThat(segments).hasSizeGreaterThan(1);
        assertThat(synced.stream().filter(List.of(open, "current")::contains).dropWhile(name -> !name.equals(open)))
                .startsWith(open, "current", open);
    }

    private static RaftPeerProto protoOf(Voter voter) {
        return voter.toPeer().getRaftPeerProto();
    }

    private void start(EntryId snapshot) throws IOException {
        if (raft != null) {
            raft.close();
        }
        raft = Raft.start(folder, SELF.id(), UNUSED, snapshot, List.of(SELF, peer.voter), peer);
    }

    private void append(EntryId previous, long term, int count) throws IOException {
        append(previous, term, count, dataEntry());
    }

    private void appendUncommitted(EntryId previous, long term, int count) throws IOException {
        append(previous, term, count, dataEntry(), 0);
    }

    private static LogEntryProto.Builder dataEntry() {
        StateMachineLogEntryProto.Builder data = StateMachineLogEntryProto.newBuilder()
                .setClientId(ClientId.randomId().toByteString())
                .setLogData(ByteString.copyFromUtf8("x".repeat(ENTRY_BYTES)));
        return LogEntryProto.newBuilder().setStateMachineLogEntry(data);
    }

    /** Sends committed entries, as the leader of a term. */
    private void append(EntryId previous, long term, int count, LogEntryProto.Builder entry) throws IOException {
        append(previous, term, count, entry, previous.index() + count);
    }

    private void append(EntryId previous, long term, int count, LogEntryProto.Builder entry, long commitIndex)
            throws IOException {
        AppendEntriesRequestProto.Builder request = AppendEntriesRequestProto.newBuilder()
                .setServerRequest(between(peer.voter, SELF))
                .setLeaderTerm(term)
                .setPreviousLog(
                        TermIndex.valueOf(previous.term(), previous.index()).toProto())
                .setLeaderCommit(commitIndex);
        for (int i = 1; i <= count; i++) {
            request.addEntries(entry.setTerm(term).setIndex(previous.index() + i));
        }
        byte[] reply = raft.answer(Rpc.APPEND_ENTRIES, request.build().toByteArray());
        assertThat(AppendEntriesReplyProto.parseFrom(reply).getResult())
                .isEqualTo(AppendEntriesReplyProto.AppendResult.SUCCESS);
    }

    private boolean grantsPreVote() throws IOException {
        RequestVoteRequestProto request = RequestVoteRequestProto.newBuilder()
                .setServerRequest(between(peer.voter, SELF))
                .setPreVote(true)
                .setCandidateLastEntry(TermIndex.valueOf(100, 100).toProto())
                .build();
        return RequestVoteReplyProto.parseFrom(raft.answer(Rpc.REQUEST_VOTE, request.toByteArray()))
                .getServerReply()
                .getSuccess();
    }

    private static RaftRpcRequestProto between(Voter from, Voter to) {
        return RaftRpcRequestProto.newBuilder()
                .setRequestorId(ByteString.copyFromUtf8(from.id()))
                .setReplyId(ByteString.copyFromUtf8(to.id()))
                .setRaftGroupId(RaftGroupIdProto.newBuilder()
                        .setId(RaftGroupId.valueOf(GROUP).toByteString()))
                .build();
    }
}
