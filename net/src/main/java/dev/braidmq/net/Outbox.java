package dev.braidmq.net;

import dev.braidmq.shares.FairShares;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundBuffer;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One connection's output, in order. What is written in a turn waits until all that the engine has done by the end of
 * that turn is committed, unless all of it was written {@link Timing#AT_ONCE}. Owned by the engine thread.
 */
public final class Outbox {
    private static final int MIN_FIRST_BUFFER_BYTES = 256;
    private static final int MAX_FIRST_BUFFER_BYTES = 4096;
    private static final int MAX_BUFFER_BYTES = 64 << 10;
    /** The most that one delivery can add beyond the share: a body and properties of 128 KiB each, in a new buffer. */
    private static final int MAX_DELIVERY_BYTES = 5 * MAX_BUFFER_BYTES;

    /** Where even the least shares have added up to too much, so that nobody may take more. */
    private static final long EXHAUSTED_BYTES = 144 << 20;

    private static final long UNSTAMPED = Long.MAX_VALUE;

    /** When output may leave. Either way it stays behind what was written before it. */
    public enum Timing {
        AFTER_COMMIT,
        /** For what reveals nothing that a crash could undo, or must be heard while the disk is the trouble. */
        AT_ONCE
    }

    /** Output that is too large to hold, and is produced as the socket takes it. */
    public interface Source {
        boolean hasNext();

        /** Returns about so many more bytes at most, or null until the source has called {@link Outbox#send}. */
        @Nullable
        ByteBuf next(ByteBufAllocator allocator, int maxBytes) throws IOException;

        void close();
    }

    /** What an outbox needs of its connection. */
    interface Owner {
        /** Adds whatever has been held back to be coalesced. */
        void turnEnding();

        /** Some output has gone to the socket. */
        void outputDrained();

        void sourceFailed(IOException cause);

        /** The socket takes nothing more. */
        void writeFailed(Throwable cause);
    }

    private static final class Piece {
        final @Nullable ByteBuf bytes;
        final @Nullable Source source;
        final long sizeBytes;

        @Nullable
        Runnable task;

        long address = UNSTAMPED;

        Piece(@Nullable ByteBuf bytes, @Nullable Source source, long sizeBytes) {
            this.bytes = bytes;
            this.source = source;
            this.sizeBytes = sizeBytes;
        }
    }

    private final Channel channel;
    private final CommitGate gate;
    private final Owner owner;
    private final FairShares.Share ofOutput;
    private final FairShares.Share ofDeliveries;
    private final ArrayDeque<Piece> pieces = new ArrayDeque<>(2);
    private final ByteMeter sent = new ByteMeter();
    private @Nullable ByteBuf open;
    /** Most clients get about as much in each turn. */
    private int firstBufferBytes = MIN_FIRST_BUFFER_BYTES;

    private boolean inTurn;
    private boolean turnWaits;
    private boolean held;
    private boolean sending;
    private boolean closed;

    /** The memory taken by pieces, here or in the socket's queue. */
    private long memoryBytes;

    /** How much of that may be deliveries, which were given room and are no reason to stop reading. */
    private long grantedBytes;

    private long socketBytes;
    private long sourceBytes;
    private long takenBytes;
    private boolean drainWanted;
    private boolean drainScheduled;
    private boolean awaitingBudget;
    private boolean sentSinceAsked;

    Outbox(Channel channel, CommitGate gate, Owner owner) {
        this.channel = channel;
        this.gate = gate;
        this.owner = owner;
        this.ofOutput = gate.output.open();
        this.ofDeliveries = gate.deliveries.open();
    }

    /** Returns a buffer with room for so many bytes. The caller writes whole frames to it, and no more than that. */
    public ByteBuf buffer(int sizeBytes) {
        return buffer(sizeBytes, Timing.AFTER_COMMIT);
    }

    public ByteBuf buffer(int sizeBytes, Timing timing) {
        joinTurn();
        turnWaits |= timing == Timing.AFTER_COMMIT;
        if (open == null || open.writableBytes() < sizeBytes) {
            int largest = Math.min(MAX_BUFFER_BYTES, shareBytes() / 2);
            int next = open == null ? firstBufferBytes : Math.min(largest, 4 * open.capacity());
            closeBuffer();
            open = channel.alloc().ioBuffer(Math.max(next, sizeBytes));
            account(open.capacity());
        }
        return open;
    }

    /** Adds a source that will produce about so many bytes. The outbox closes it. */
    public void stream(Source source, long sizeBytes) {
        stream(source, sizeBytes, Timing.AFTER_COMMIT);
    }

    public void stream(Source source, long sizeBytes, Timing timing) {
        joinTurn();
        turnWaits |= timing == Timing.AFTER_COMMIT;
        closeBuffer();
        sourceBytes += sizeBytes;
        pieces.add(new Piece(null, source, sizeBytes));
    }

    /** Runs a task between what has been written and what will be, such as putting TLS in the socket's pipeline. */
    public void then(Runnable task) {
        joinTurn();
        closeBuffer();
        Piece piece = new Piece(null, null, 0);
        piece.task = task;
        pieces.add(piece);
    }

    /** Has {@link Connection#turnEnding} called at the end of this turn, even if nothing is written until then. */
    public void joinTurn() {
        if (!inTurn) {
            inTurn = true;
            gate.wrote(this);
        }
    }

    /** Sends whole frames that reveal nothing, such as a heartbeat, ahead of whatever is waiting. */
    public void sendAhead(ByteBuf frames) {
        boolean wasActive = sentSinceAsked;
        account(frames.capacity());
        write(frames);
        sentSinceAsked = wasActive;
        channel.flush();
    }

    /** Whether more deliveries may be added. After saying no, it tells the connection when it has drained. */
    public boolean hasRoom() {
        int shareBytes = shareBytes();
        boolean hasRoom = isBelow(memoryBytes + sourceBytes, shareBytes) && budgetAllows();
        if (hasRoom) {
            grant(shareBytes);
        }
        return hasRoom;
    }

    /** Whether a body that could be streamed is small enough, for now, to be copied whole. */
    public boolean mayHold(int bodyBytes) {
        return bodyBytes <= CommitGate.LEAST_SHARE_BYTES || bodyBytes <= shareBytes();
    }

    /** Whether even replies are piling up, so that the client's requests should not be read. */
    public boolean isOverfull() {
        return memoryBytes >= grantedBytes + CommitGate.LEAST_SHARE_BYTES
                && !isBelow(memoryBytes, grantedBytes + Math.min(3 * ofDeliveries.limit(), ofOutput.limit()));
    }

    /** Returns the count of what has been given to the socket. */
    public ByteMeter sent() {
        return sent;
    }

    /** Returns the memory that output takes until the socket has sent it. */
    public long unsentBytes() {
        return memoryBytes;
    }

    /** Returns how much more it may hold, with large replies, beside what the other connections hold. */
    public long roomBytes() {
        return ofOutput.room();
    }

    /** Whether all connections together hold so much output that only what cannot wait should be added. */
    public boolean isExhausted() {
        return gate.output.used() >= EXHAUSTED_BYTES;
    }

    /** Whether anything but a heartbeat has been given to the socket since this was last asked, or anything is still there. */
    public boolean wasActive() {
        boolean active = sentSinceAsked || socketBytes > 0;
        sentSinceAsked = false;
        return active;
    }

    /** Gives the socket all that may leave. */
    public void send() {
        if (sending) {
            return;
        }
        sending = true;
        try {
            sendCommitted();
        } catch (IOException e) {
            dropPieces();
            owner.sourceFailed(e);
        } finally {
            sending = false;
        }
        channel.flush();
    }

    /** Returns a number that changes while the socket takes output, or -1 if none is waiting for the socket. */
    long progress() {
        ChannelOutboundBuffer queue = channel.unsafe().outboundBuffer();
        return socketBytes == 0 ? -1 : takenBytes + (queue == null ? 0 : queue.currentProgress());
    }

    boolean isEmpty() {
        return isBelow(inTurn ? 1 : memoryBytes + pieces.size(), 1);
    }

    void stamp(long address, boolean allWaits) {
        if (!closed) {
            owner.turnEnding();
        }
        boolean wasSmall =
                open == null || (open.capacity() == firstBufferBytes && open.readableBytes() <= MIN_FIRST_BUFFER_BYTES);
        firstBufferBytes =
                wasSmall || shareBytes() < MAX_BUFFER_BYTES ? MIN_FIRST_BUFFER_BYTES : MAX_FIRST_BUFFER_BYTES;
        closeBuffer();
        for (Iterator<Piece> newest = pieces.descendingIterator(); newest.hasNext(); ) {
            Piece piece = newest.next();
            if (piece.address != UNSTAMPED) {
                break;
            }
            piece.address = turnWaits || allWaits ? address : 0;
        }
        inTurn = false;
        turnWaits = false;
        if (closed) {
            dropPieces();
        }
        scheduleDrained();
    }

    void committed(long address) {
        Piece first = pieces.peek();
        held = first != null && first.address > address && first.address != UNSTAMPED;
        if (held) {
            gate.hold(this);
        } else {
            send();
        }
    }

    /** Drops all output, now and from now on. */
    void close() {
        closed = true;
        dropPieces();
    }

    private void sendCommitted() throws IOException {
        for (Piece piece = pieces.peek(); piece != null && piece.address != UNSTAMPED; piece = pieces.peek()) {
            if (piece.address > gate.committedAddress()) {
                if (!held) {
                    held = true;
                    gate.hold(this);
                }
                return;
            }
            if (piece.source != null && !pump(piece.source)) {
                return;
            }
            pieces.remove();
            if (piece.bytes != null) {
                write(piece.bytes);
            } else if (piece.task != null) {
                channel.flush();
                piece.task.run();
            } else {
                release(piece);
            }
        }
    }

    /** Returns whether the source has ended. */
    private boolean pump(Source source) throws IOException {
        int maxBytes = shareBytes() / 2;
        while (source.hasNext() && isBelow(socketBytes, maxBytes) && budgetAllows()) {
            ByteBuf frames = source.next(channel.alloc(), maxBytes);
            if (frames == null) {
                break;
            }
            account(frames.capacity());
            grant(maxBytes);
            write(frames);
        }
        return !source.hasNext();
    }

    private int shareBytes() {
        return (int) Math.min(ofDeliveries.limit(), ofOutput.limit());
    }

    private void grant(int shareBytes) {
        grantedBytes = Math.max(grantedBytes, shareBytes + MAX_DELIVERY_BYTES);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void write(ByteBuf bytes) {
        int capacity = bytes.capacity();
        socketBytes += capacity;
        sentSinceAsked = true;
        sent.add(bytes.readableBytes(), System.nanoTime());
        channel.write(bytes).addListener(result -> {
            socketBytes -= capacity;
            takenBytes += capacity;
            account(-capacity);
            if (result.isSuccess()) {
                scheduleDrained();
            } else {
                owner.writeFailed(result.cause());
            }
        });
    }

    /** What other connections give back wakes nobody, so one that has been refused asks again at each progress. */
    private boolean budgetAllows() {
        boolean exhausted = isExhausted();
        if (exhausted && !awaitingBudget) {
            awaitingBudget = true;
            gate.onProgress(() -> {
                awaitingBudget = false;
                drainWanted = true;
                scheduleDrained();
            });
        }
        return !exhausted;
    }

    private boolean isBelow(long bytes, long limit) {
        drainWanted |= bytes >= limit;
        return bytes < limit;
    }

    /** Goes through the loop's timer, so that a fast reader cannot keep other sockets from being polled. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void scheduleDrained() {
        if (drainWanted && !drainScheduled && !closed) {
            drainScheduled = true;
            channel.eventLoop().schedule(this::drained, 0, TimeUnit.NANOSECONDS);
        }
    }

    private void drained() {
        drainScheduled = false;
        drainWanted = false;
        if (!closed) {
            send();
            owner.outputDrained();
        }
    }

    private void closeBuffer() {
        if (open != null) {
            pieces.add(new Piece(open, null, open.capacity()));
            open = null;
        }
    }

    private void dropPieces() {
        closeBuffer();
        for (Piece piece = pieces.poll(); piece != null; piece = pieces.poll()) {
            release(piece);
        }
    }

    private void release(Piece piece) {
        if (piece.bytes != null) {
            piece.bytes.release();
            account(-piece.sizeBytes);
        } else if (piece.source != null) {
            piece.source.close();
            sourceBytes -= piece.sizeBytes;
        }
    }

    private void account(long bytes) {
        memoryBytes += bytes;
        grantedBytes = memoryBytes == 0 ? 0 : grantedBytes;
        ofOutput.add(bytes);
        ofDeliveries.add(
                Math.min(memoryBytes, CommitGate.DELIVERY_SHARE_BYTES + MAX_DELIVERY_BYTES) - ofDeliveries.held());
    }
}
