package dev.braidmq.admin;

import dev.braidmq.engine.Engine;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.Protocol;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.flow.FlowControlHandler;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Serves HTTP on the engine thread, so a health check that is answered has seen the engine at work. */
public final class HttpProtocol implements Protocol {
    private static final int MAX_BODY_BYTES = 64 << 10;

    private final CommitGate gate;
    private final Duration requestTimeout;
    private final Api api;

    /**
     * Makes the protocol.
     *
     * @param isReady whether every listener serves
     * @param requestTimeout how long a connection may take over its next request
     */
    public HttpProtocol(Engine engine, CommitGate gate, BooleanSupplier isReady, Duration requestTimeout) {
        this.gate = gate;
        this.requestTimeout = requestTimeout;
        this.api = new Api(engine.logins());
        new HealthRoutes(engine, isReady).addTo(api);
        new AccessRoutes(engine).addTo(api);
        new PolicyRoutes(engine.administration()).addTo(api);
    }

    @Override
    public void accept(Channel channel, boolean overLimit) {
        // One request is read at a time, which keeps answers in order and bounds what a pipelining client can queue.
        channel.config().setAutoRead(false);
        channel.pipeline()
                .addLast(
                        new HttpServerCodec(),
                        new HttpObjectAggregator(MAX_BODY_BYTES),
                        new FlowControlHandler(),
                        new HttpConnection(api, gate, requestTimeout, overLimit));
    }
}
