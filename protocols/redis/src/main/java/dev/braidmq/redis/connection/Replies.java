package dev.braidmq.redis.connection;

import dev.braidmq.engine.message.BodyStream;
import dev.braidmq.net.Outbox;
import dev.braidmq.net.PlainSource;
import dev.braidmq.redis.wire.RespReply;
import dev.braidmq.shares.FairShares;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one client's unread replies within its share of the memory for output.
 *
 * <p>How large the reply of a transaction or script is becomes known only once it has run, when it can neither wait nor be
 * taken back. One that passes the share is spilled: it goes to the log, and is sent from there as the socket takes it.
 */
final class Replies {
    /** A reply up to this size never keeps its command waiting, however much output the others hold. */
    static final int CROWDED_BYTES = 64 << 10;

    /** A reply up to this size always stays in memory. */
    private static final int SMALL_BYTES = 8 << 10;

    /** What the spilled replies of all clients may take of the disk. */
    private static final long SPILLED_TOTAL_BYTES = 1L << 30;

    /** How long a client may leave much output unread while others need the room. */
    private static final Duration HOARDING_TIMEOUT = Duration.ofSeconds(30);

    private final RedisServer server;
    private final RedisConnection connection;
    private final FairShares.Share spilled;
    private @Nullable Future<?> hoardingCheck;
    private long sendCount;
    private boolean closed;

    Replies(RedisServer server, RedisConnection connection) {
        this.server = server;
        this.connection = connection;
        this.spilled = server.spilledReplies.open();
    }

    static FairShares spilledTotal() {
        return new FairShares(SPILLED_TOTAL_BYTES, Long.MAX_VALUE, CROWDED_BYTES);
    }

    /** Whether a reply is being sent from the log. The client's next request waits for its end. */
    boolean isSpilling() {
        return spilled.held() > 0;
    }

    /** Sends a reply, or closes the connection if neither memory nor the disk has room for it. */
    void send(RespReply reply) {
        Outbox outbox = connection.outbox();
        int sizeBytes = reply.size();
        boolean fits = sizeBytes <= SMALL_BYTES || sizeBytes <= outbox.roomBytes() || connection.isOutputLost();
        if (!fits && spill(reply)) {
            reply.clear();
        } else if (fits || sizeBytes <= CROWDED_BYTES) {
            reply.moveTo(outbox.buffer(sizeBytes));
        } else {
            reply.clear();
            connection.drop("neither its share of memory nor the disk has room for a reply of " + sizeBytes + " bytes");
        }
        sendCount++;
        watchForHoarding();
    }

    void close() {
        closed = true;
        if (hoardingCheck != null) {
            hoardingCheck.cancel(false);
        }
    }

    private boolean spill(RespReply reply) {
        Outbox outbox = connection.outbox();
        int sizeBytes = reply.size();
        BodyStream stream = sizeBytes > spilled.room() ? null : server.engine.spill(reply.view(), outbox::send);
        if (stream == null) {
            return false;
        }
        spilled.add(sizeBytes);
        Runnable end = () -> {
            stream.close();
            spilled.add(-sizeBytes);
            connection.spillEnded();
        };
        outbox.stream(new PlainSource(stream::hasNext, stream::next, end), sizeBytes);
        return true;
    }

    /**
     * A client that has been sent nothing for a while and still has much unsent is not reading. One that takes more of a
     * spilled reply is, however long the whole takes.
     */
    private void watchForHoarding() {
        if (hoardingCheck == null && !closed && holdsMuch()) {
            long sendsBefore = sendCount;
            long sentBytesBefore = connection.outbox().sent().total();
            hoardingCheck = connection.schedule(HOARDING_TIMEOUT, () -> {
                hoardingCheck = null;
                boolean isInTheWay =
                        isSpilling() || connection.outbox().roomBytes() < server.options.maxExchangeBytes();
                boolean hasRead = connection.outbox().sent().total() != sentBytesBefore;
                if (holdsMuch() && sendCount == sendsBefore && !hasRead && isInTheWay) {
                    connection.drop("it does not read its replies, and other clients need the room");
                } else {
                    watchForHoarding();
                }
            });
        }
    }

    private boolean holdsMuch() {
        return isSpilling() || connection.outbox().unsentBytes() > CROWDED_BYTES;
    }
}
