package dev.braidmq.net.http;

import dev.braidmq.net.CommitGate;
import dev.braidmq.net.HalfClose;
import dev.braidmq.net.LeftoverInput;
import dev.braidmq.net.Protocol;
import dev.braidmq.shares.FairShares;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerExpectContinueHandler;
import io.netty.handler.flow.FlowControlHandler;
import java.time.Duration;

/** Serves HTTP on the engine thread, so a health check that is answered has seen the engine at work. */
public final class HttpProtocol implements Protocol {
    private static final long BODIES_TOTAL_BYTES = 32 << 20;
    private static final int LEAST_BODY_BYTES = 8 << 10;

    /** More than one read of 64 KiB can hold, as {@link PacedInput} passes on the next only when those are answered. */
    private static final int MAX_DECODED_REQUESTS = 8192;

    final HttpService service;
    final CommitGate gate;
    final Duration requestTimeout;

    /** For the bodies of requests that are arriving or being answered. */
    final FairShares bodies;

    /** Makes the protocol. The timeout is how long a connection may take over its next request. */
    public HttpProtocol(HttpService service, CommitGate gate, Duration requestTimeout) {
        this.service = service;
        this.gate = gate;
        this.requestTimeout = requestTimeout;
        this.bodies = new FairShares(
                BODIES_TOTAL_BYTES + FairShares.totalToHold(service.maxBodyBytes()),
                service.maxBodyBytes(),
                LEAST_BODY_BYTES);
    }

    /** Returns how long a client may take nothing of a streamed body. It may be syncing a large file. */
    long stallTimeoutMillis() {
        return 6 * requestTimeout.toMillis();
    }

    /** Returns the same for a port whose clients come over TLS. The two share their memory for bodies. */
    public Protocol overTls() {
        return (channel, overLimit) -> accept(channel, overLimit, true);
    }

    @Override
    public void accept(Channel channel, boolean overLimit) {
        accept(channel, overLimit, false);
    }

    private void accept(Channel channel, boolean overLimit, boolean isHttps) {
        // One request is read at a time, which keeps answers in order and bounds what a pipelining client can queue.
        channel.config().setAutoRead(false);
        HalfClose.allow(channel);
        channel.pipeline()
                .addLast(
                        new PacedInput(new LeftoverInput(gate)),
                        new HttpServerCodec(new HttpDecoderConfig(), MAX_DECODED_REQUESTS),
                        new FlowControlHandler(),
                        new HttpServerExpectContinueHandler(),
                        new HttpConnection(this, overLimit, isHttps));
    }
}
