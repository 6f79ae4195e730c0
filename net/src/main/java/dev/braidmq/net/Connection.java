package dev.braidmq.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's socket, for a protocol to extend. It gathers input, stops reading while anything says to wait, and
 * closes without losing the last words. Owned by the engine thread.
 *
 * <p>A client that has hung up has finished sending, and may or may not be reading. All that it sent is still carried out
 * and answered, however long that has to wait, but it is given nothing unasked.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed close or timer leaves nothing to do.
public abstract class Connection {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

    /** How long a client gets to take the last output and hang up or, once it has, to take any more of it. */
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(30);

    /** Why input is not being read. */
    public enum Pause {
        /** The disk is behind. It ends by itself. */
        DISK,
        /** The client is not taking its replies. It ends by itself. */
        OUTPUT,
        /** The request at hand awaits an answer from another thread. */
        ANSWER,
        /** The protocol is holding as much input as it may. */
        HOLDING,
        /** It has used up its time slice. It ends by itself. */
        SLICE
    }

    private final Channel channel;
    private final CommitGate gate;
    private final Outbox outbox;
    private final InetSocketAddress remote;
    private final InetSocketAddress local;
    private final Set<Pause> pauses = EnumSet.noneOf(Pause.class);
    private final LeftoverInput leftover;
    private final Duration closeTimeout;
    private final TimeSlices.Slice slice;
    private final ByteMeter received = new ByteMeter();
    private final Ending ending = new Ending();
    private ByteBuf input = Unpooled.EMPTY_BUFFER;
    private boolean decoding;
    private boolean heardSinceAsked;
    private boolean hungUp;
    private boolean outputLost;
    private boolean ended;
    private @Nullable Future<?> closeTimer;
    private boolean hasSpoken;

    protected Connection(Channel channel, CommitGate gate) {
        this(channel, gate, CLOSE_TIMEOUT);
    }

    @SuppressWarnings("this-escape") // The outbox and the slice only keep the reference.
    Connection(Channel channel, CommitGate gate, Duration closeTimeout) {
        this.closeTimeout = closeTimeout;
        this.leftover = new LeftoverInput(gate);
        this.channel = channel;
        this.gate = gate;
        this.remote = (InetSocketAddress) channel.remoteAddress();
        this.local = (InetSocketAddress) channel.localAddress();
        this.outbox = new Outbox(channel, gate, new OutboxEvents());
        this.slice = gate.slices().newSlice(() -> describeRequest() + " from " + peer());
    }

    /** The connection is ready for use. */
    protected abstract void opened();

    /**
     * Handles one unit of input and returns true, or returns false and consumes nothing if there is no whole one or
     * it must wait. The protocol bounds how large a unit it will wait for.
     */
    protected abstract boolean decode(ByteBuf in);

    /** Names the request that was last handled, for the log. Text from the client must be made printable. */
    protected String describeRequest() {
        return "a request";
    }

    /** Whether the last unit was of a kind that usually takes less time than a look at the clock is worth. */
    protected boolean wasRoutine() {
        return false;
    }

    /** Says for how long the last unit kept the thread, unless it was routine. */
    protected void requestTook(long nanos) {}

    /** Whether the protocol has input of its own to go on with, as one that decompresses may. */
    protected boolean hasDecodedInput() {
        return false;
    }

    /**
     * The client has hung up, and all its whole units have been handled. Returns whether the work and the replies that they
     * began are done too. If not, it is asked again after {@link #workDone} or the end of a pause.
     */
    protected boolean finishWork() {
        return true;
    }

    /** The turn's output is about to be stamped: add whatever has been held back to be coalesced. */
    protected void turnEnding() {}

    /** The outbox, which had no room, may have some now. */
    protected abstract void roomMade();

    /** Something has gone wrong on the broker's side. Tell the client and close. */
    protected abstract void failed(Exception cause);

    /** The broker is stopping, and has ended every session. */
    protected void stopping() {
        closeAfterOutput();
    }

    /** No more input will come. Let go of everything. It is called once. */
    protected abstract void ended();

    public final Outbox outbox() {
        return outbox;
    }

    public final ByteMeter received() {
        return received;
    }

    public final Ending ending() {
        return ending;
    }

    /** Whether the protocol is holding back the client's publishes for lack of disk space. */
    public boolean isBlocked() {
        return false;
    }

    public final boolean isFromLoopback() {
        return remote.getAddress().isLoopbackAddress();
    }

    /** Returns the client's address, for logs. */
    public final String peer() {
        return Network.show(remote);
    }

    /** Returns the address that the client reached. */
    public final String local() {
        return Network.show(local);
    }

    public final boolean hasTls() {
        return channel.pipeline().get(SslHandler.class) != null;
    }

    /** Returns the client's certificate, if it was asked for one and the handshake is done. An authority has signed it. */
    public final Optional<X509Certificate> clientCertificate() {
        return Tls.clientCertificate(channel);
    }

    /** Whether the client has finished sending. It may have been killed, so it must not be handed what it could lose. */
    public final boolean hasHungUp() {
        return hungUp;
    }

    /** Whether the client has sent anything at all, which a check of the port does not. */
    protected final boolean hasSpoken() {
        return hasSpoken;
    }

    /** Whether output is known not to reach the client. */
    public final boolean isOutputLost() {
        return outputLost;
    }

    /** Whether the client may be given a delivery now. Where it lacks only room, {@link #roomMade} follows. */
    public final boolean takesDeliveries() {
        return !hungUp && !outputLost && outbox.hasRoom();
    }

    /** Says that something is done for which {@link #finishWork} may be waiting. */
    public final void workDone() {
        if (hungUp && !ended) {
            channel.eventLoop().execute(this::readOn);
        }
    }

    public final void pause(Pause reason) {
        if (pauses.add(reason)) {
            channel.config().setAutoRead(false);
        }
    }

    /** Ends a pause. Input is handled in a task of its own, so any callback may call this. */
    public final void resume(Pause reason) {
        if (pauses.remove(reason)) {
            channel.eventLoop().execute(this::readOn);
        }
    }

    /** Stops reading until the log has made progress. */
    protected final void waitForDisk() {
        pause(Pause.DISK);
        gate.onProgress(() -> {
            pauses.remove(Pause.DISK);
            readOn();
        });
    }

    /** Runs a task once, when the log next makes progress or the free space has been looked at. */
    protected final void onProgress(Runnable task) {
        gate.onProgress(task);
    }

    /** Puts input that the protocol has held back in front of the rest, and takes over the buffer. */
    protected final void unread(ByteBuf earlier) {
        input = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(channel.alloc(), earlier, input);
        channel.eventLoop().execute(this::readOn);
    }

    /** Whether the client has sent anything since this was last asked, or the broker would not have listened. */
    protected final boolean wasHeard() {
        boolean heard = heardSinceAsked || hungUp || (!pauses.isEmpty() && !pauses.contains(Pause.OUTPUT));
        heardSinceAsked = false;
        return heard;
    }

    protected final Future<?> after(Duration delay, Runnable task) {
        return channel.eventLoop().schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    /**
     * Sends what is in the outbox and then closes. Input is read and dropped meanwhile, since closing a socket that
     * has unread input resets it, and the client might never see why.
     */
    protected final void closeAfterOutput() {
        if (!ended) {
            end();
            channel.config().setAutoRead(!hungUp);
            startCloseTimer();
            finishIfDrained();
        }
    }

    protected final void closeNow() {
        end();
        channel.close();
    }

    /** Starts to serve the socket. */
    final void attach() {
        HalfClose.allow(channel);
        channel.pipeline().addLast(new SocketEvents());
        opened();
    }

    protected static void cancel(@Nullable Future<?> timer) {
        if (timer != null) {
            timer.cancel(false);
        }
    }

    private void end() {
        if (!ended) {
            ended = true;
            leftover.release();
            slice.close();
            ended();
            dropInputIfDone();
        }
    }

    private void startCloseTimer() {
        if (closeTimer == null && channel.isOpen()) {
            long before = outbox.progress();
            closeTimer = after(closeTimeout, () -> {
                closeTimer = null;
                if (!hungUp || (before >= 0 && outbox.progress() == before)) {
                    channel.close();
                } else {
                    startCloseTimer();
                }
            });
        }
    }

    private void finishIfDrained() {
        if (hungUp && (outputLost || (ended && outbox.isEmpty()))) {
            channel.close();
        } else if (ended && !outputLost && outbox.isEmpty()) {
            ((DuplexChannel) channel).shutdownOutput();
        }
    }

    private void inputEnded() {
        hungUp = true;
        ending.hungUp();
        startCloseTimer();
        readOn();
        // Input that would be dropped, although it waits only for its turn, goes before the others' instead.
        while (!ended && !leftover.hasRoomFor(input.readableBytes()) && pauses.remove(Pause.SLICE)) {
            readOn();
        }
        if (!ended && !leftover.hold(input.readableBytes(), peer())) {
            closeNow();
        }
        finishIfDrained();
    }

    private void loseOutput() {
        outputLost = true;
        outbox.close();
        pauses.remove(Pause.OUTPUT);
    }

    private void readOn() {
        if (decoding) {
            return;
        }
        decoding = true;
        try {
            if (mayDecode()) {
                decodeForASlice();
            }
            if (hungUp && !ended && pauses.isEmpty() && finishWork()) {
                closeAfterOutput();
            }
        } catch (RuntimeException e) {
            failed(e);
        } catch (Error e) {
            gate.abandon(e);
            throw e;
        } finally {
            decoding = false;
        }
        dropInputIfDone();
        if (input.readerIndex() > 0 && pauses.isEmpty()) {
            // Part of a unit is left. Copying it out lets go of the large buffer that it was read into.
            ByteBuf rest = channel.alloc().ioBuffer(input.readableBytes()).writeBytes(input);
            input.release();
            input = rest;
        }
        if (pauses.isEmpty() && !hungUp) {
            channel.config().setAutoRead(true);
        }
    }

    private boolean mayDecode() {
        return !ended && pauses.isEmpty() && (input.isReadable() || hasDecodedInput());
    }

    private void decodeForASlice() {
        slice.begin();
        boolean decoded;
        boolean decodedAny = false;
        boolean hasTime;
        do {
            decoded = decode(input);
            decodedAny |= decoded;
            boolean isRoutine = decoded && wasRoutine();
            hasTime = isRoutine ? slice.endRoutineRequest() : slice.endRequest();
            if (decoded && !isRoutine) {
                requestTook(slice.lastRequestNanos());
            }
            if (decoded && outbox.isOverfull() && outputLost) {
                outbox.close();
            } else if (decoded && outbox.isOverfull()) {
                pause(Pause.OUTPUT);
            }
        } while (decoded && hasTime && mayDecode());
        long waitNanos = decodedAny ? slice.end() : slice.endUnfinished();
        // Whatever else it waits for may end before the loop has looked at the other sockets.
        if (!ended && (!hasTime || waitNanos > 0)) {
            pause(Pause.SLICE);
            // Even with no delay, the loop looks at the other sockets before it comes to this.
            after(Duration.ofNanos(waitNanos), () -> {
                pauses.remove(Pause.SLICE);
                readOn();
            });
        }
    }

    private void dropInputIfDone() {
        if (!decoding && (ended || !input.isReadable())) {
            input.release();
            input = Unpooled.EMPTY_BUFFER;
        }
    }

    private final class SocketEvents extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            heardSinceAsked = true;
            received.add(((ByteBuf) bytes).readableBytes(), System.nanoTime());
            hasSpoken = true;
            input = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(channel.alloc(), input, (ByteBuf) bytes);
            readOn();
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            cancel(closeTimer);
            loseOutput();
            inputEnded();
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event == Network.Event.STOPPING) {
                ending.because("the broker is stopping");
                stopping();
            } else if (HalfClose.isEndOfInput(event)) {
                inputEnded();
            } else if (event == SharedPort.Event.HANDED_OVER) {
                end();
                context.pipeline().remove(this);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (cause instanceof DecoderException) {
                ending.forError("it failed to speak TLS: " + Tls.explain(cause));
            } else if (cause instanceof IOException) {
                ending.because("the connection was lost: " + cause.getMessage());
                LOG.debug("Lost the connection from {}", peer(), cause);
            } else {
                ending.forError(cause.toString());
                LOG.error("Closing the connection from {}", peer(), cause);
            }
            channel.close();
        }
    }

    private final class OutboxEvents implements Outbox.Owner {
        @Override
        public void turnEnding() {
            Connection.this.turnEnding();
        }

        @Override
        public void outputDrained() {
            if (ended) {
                finishIfDrained();
                return;
            }
            if (!outbox.isOverfull()) {
                resume(Pause.OUTPUT);
            }
            roomMade();
        }

        @Override
        public void sourceFailed(IOException cause) {
            failed(cause);
        }

        /** In a task of its own, since the outbox may be in the middle of sending. */
        @Override
        public void writeFailed(Throwable cause) {
            if (!HalfClose.isReset(cause)) {
                channel.close();
            } else if (!outputLost) {
                outputLost = true;
                channel.eventLoop().execute(() -> {
                    loseOutput();
                    readOn();
                    finishIfDrained();
                });
            }
        }
    }
}
