package dev.braidmq.cluster.raft;

import dev.braidmq.cluster.link.Rpc;
import dev.braidmq.cluster.time.Deadline;
import dev.braidmq.store.disk.FileOperations;
import dev.braidmq.store.disk.OwnerOnly;
import io.netty.util.concurrent.Ticker;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.LifeCycle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running Ratis server with one group. Any thread may call it, and a call may block. */
public final class Raft implements Closeable {
    /** The most that one proposal may hold. */
    public static final int MAX_ENTRY_BYTES = RatisSettings.APPEND_BYTES / 2;

    private static final Logger LOG = LoggerFactory.getLogger(Raft.class);

    /** Clusters are told apart when a link is opened, so all use this group. */
    private static final UUID GROUP = UUID.fromString("00000000-0000-0000-0000-004252414944");

    private static final Duration TRANSFER_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

    private final RaftGroupId groupId = RaftGroupId.valueOf(GROUP);
    private final ClientId clientId = ClientId.randomId();
    private final AtomicLong callIds = new AtomicLong();
    private final Ticker clock;
    private final RatisStateMachine machine;
    private final RaftServer server;
    private final RaftServer.Division division;
    private final InboundRpcs inbound;

    private Raft(
            Path folder, String id, InetSocketAddress address, EntryId snapshot, List<Voter> voters, RaftContext node)
            throws IOException {
        LogFolder log = new LogFolder(currentOf(folder));
        log.prepare(snapshot.index());
        VoteSync voteSync = new VoteSync(currentOf(folder), node);
        Parameters parameters = new Parameters();
        parameters.put(Transport.PARAMETER, new Transport(node, address, voteSync), Transport.class);
        boolean isVoter = voters.stream().anyMatch(voter -> voter.id().equals(id));
        this.clock = node.clock();
        this.machine = new RatisStateMachine(node, log, snapshot);
        this.server = RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf(id))
                .setGroup(RaftGroup.valueOf(groupId, isVoter ? peersOf(voters) : List.of()))
                .setStateMachine(machine)
                .setProperties(RatisSettings.properties(folder))
                .setParameters(parameters)
                .setOption(RaftStorage.StartupOption.RECOVER)
                .build();
        try {
            server.start();
            secure(folder);
            this.division = server.getDivision(groupId);
        } catch (IOException | RuntimeException e) {
            server.close();
            throw new IOException(
                    "Ratis cannot open its log in " + folder + " (" + rootOf(e).getMessage() + ")", e);
        }
        this.inbound = new InboundRpcs(server, division, node, voteSync);
    }

    /**
     * Starts Ratis on what it has logged since a snapshot.
     *
     * @param voters the members at the snapshot; a node that is not among them waits until a leader takes it in
     */
    public static Raft start(
            Path folder, String id, InetSocketAddress address, EntryId snapshot, List<Voter> voters, RaftContext node)
            throws IOException {
        Raft raft = new Raft(folder, id, address, snapshot, voters, node);
        long lastIndex = raft.last().index();
        if (lastIndex >= snapshot.index()) {
            return raft;
        }
        // Ratis would vote with the short log, and fail at the gap before the next entry.
        LOG.warn("Ratis's log is damaged after entry {}; going on from entry {}", lastIndex, snapshot.index());
        raft.close();
        dropLog(folder);
        return new Raft(folder, id, address, snapshot, voters, node);
    }

    /** Deletes what a later snapshot replaces, of a stopped server. Its term and its vote stay. */
    public static void dropLog(Path folder) throws IOException {
        new LogFolder(currentOf(folder)).dropLog();
    }

    /** Answers one of Ratis's messages from another member. */
    public byte[] answer(Rpc call, byte[] request) throws IOException {
        return inbound.answer(call, request);
    }

    /** Whether it still works. Ratis closes itself after some errors, and can then be started again. */
    public boolean isAlive() {
        return division.getInfo().isAlive() && !inbound.isBroken();
    }

    public long term() {
        return division.getInfo().getCurrentTerm();
    }

    /** Returns the term in which this node leads and has committed an entry, or 0. */
    public long leadingTerm() {
        long term = term();
        return division.getInfo().isLeaderReady() && term() == term ? term : 0;
    }

    public long commitIndex() {
        return division.getRaftLog().getLastCommittedIndex();
    }

    /** Counts the other members that have synced the log up to an index. Only a leader knows of any. It never blocks. */
    public int followersAt(long index) {
        long[] matched = division.getInfo().getFollowerMatchIndices();
        return matched == null
                ? 0
                : (int) Arrays.stream(matched).filter(each -> each >= index).count();
    }

    public EntryId last() {
        TermIndex last = division.getRaftLog().getLastEntryTermIndex();
        TermIndex known = last != null ? last : machine.getLatestSnapshot().getTermIndex();
        return new EntryId(known.getTerm(), known.getIndex());
    }

    /** Returns a committed entry that is beyond the snapshot. */
    public CommittedEntry read(long index) throws IOException {
        LogEntryProto entry = division.getRaftLog().get(index);
        if (entry == null) {
            throw new IOException("Ratis's log lacks entry " + index);
        }
        return CommittedEntry.of(entry);
    }

    /** Appends an entry, which takes over the array. The future fails if it may not commit. */
    public CompletableFuture<?> propose(byte[] entry) throws IOException {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(clientId)
                .setServerId(server.getId())
                .setGroupId(groupId)
                .setCallId(callIds.incrementAndGet())
                .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(entry)))
                .setType(RaftClientRequest.writeRequestType())
                .build();
        return server.submitClientRequestAsync(request).thenAccept(reply -> {
            if (!reply.isSuccess()) {
                throw new CompletionException(reply.getException());
            }
        });
    }

    /** Returns the members by the newest entry that names them. It is empty on a node that is yet to be taken in. */
    public List<Voter> voters() {
        return division.getRaftConf().getCurrentPeers().stream()
                .map(Voter::of)
                .sorted(Comparator.comparing(Voter::id))
                .toList();
    }

    /** Whether a change of members is under way, so that those before it still count too. */
    public boolean isChangingVoters() {
        return !division.getRaftConf().getPreviousPeers().isEmpty();
    }

    /** Whether a change that is under way still needs a majority of members that a voter is not among. */
    public boolean isJoining(Voter voter) {
        Collection<RaftPeer> previous = division.getRaftConf().getPreviousPeers();
        return !previous.isEmpty() && previous.stream().map(Voter::of).noneMatch(voter::equals);
    }

    /** Changes the members, and waits until a new one has caught up and the change has committed. */
    public void setVoters(List<Voter> from, List<Voter> to) throws IOException {
        SetConfigurationRequest.Arguments arguments = SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(peersOf(from))
                .setServersInNewConf(peersOf(to))
                .build();
        require(server.setConfiguration(
                new SetConfigurationRequest(clientId, server.getId(), groupId, callIds.incrementAndGet(), arguments)));
    }

    /** Hands the lead over, and waits until the other has it. */
    public void transferTo(String id) throws IOException {
        require(server.transferLeadership(new TransferLeadershipRequest(
                clientId,
                server.getId(),
                groupId,
                callIds.incrementAndGet(),
                RaftPeerId.valueOf(id),
                TRANSFER_TIMEOUT.toMillis())));
    }

    /** Returns how far Ratis itself has gone through the log. No snapshot may be beyond that. */
    public long appliedIndex() {
        return machine.getLastAppliedTermIndex().getIndex();
    }

    public void setSnapshot(EntryId entryId) {
        machine.setSnapshot(entryId);
    }

    /** Deletes whole segments up to an index, which is not beyond the snapshot. Ratis logs a failure. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void purge(long index) {
        division.getRaftLog().purge(index);
    }

    /** Takes no more messages from other members. */
    public void detach() {
        inbound.close();
    }

    @Override
    public void close() throws IOException {
        detach();
        server.close();
        // If Ratis is closing itself, that call did not wait, and the folder stays locked for some seconds.
        Deadline deadline = Deadline.after(clock, CLOSE_TIMEOUT);
        while (division.getInfo().getLifeCycleState() == LifeCycle.State.CLOSING && !deadline.hasPassed()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
        machine.close();
    }

    /** At its first start Ratis makes two levels of folders, and neither syncs nor restricts them. */
    private static void secure(Path folder) throws IOException {
        OwnerOnly.restrictAll(folder);
        for (Path each : List.of(currentOf(folder), folder.resolve(GROUP.toString()), folder)) {
            FileOperations.syncFolder(each);
        }
    }

    static Path currentOf(Path folder) {
        return folder.resolve(GROUP.toString()).resolve("current");
    }

    private static List<RaftPeer> peersOf(List<Voter> voters) {
        return voters.stream().map(Voter::toPeer).toList();
    }

    private static void require(RaftClientReply reply) throws IOException {
        if (!reply.isSuccess()) {
            throw reply.getException();
        }
    }

    private static Throwable rootOf(Throwable failure) {
        return failure.getCause() == null ? failure : rootOf(failure.getCause());
    }
}
