package dev.braidmq.rocketmq.connection;

import dev.braidmq.broker.protocol.UnservedRequests;
import dev.braidmq.engine.Engine;
import dev.braidmq.net.CommitGate;
import dev.braidmq.rocketmq.wire.FrameReader;
import dev.braidmq.rocketmq.wire.FrameWriter;
import dev.braidmq.shares.FairShares;
import java.util.List;

/** What all RocketMQ connections share: the table of requests, the codec, the memory bounds and the rates. */
public final class RocketMqServer {
    public final Engine engine;
    public final CommitGate gate;
    public final RocketMqOptions options;
    final FrameReader reader = new FrameReader();
    final FrameWriter writer = new FrameWriter();
    public final Callers callers = new Callers();
    public final Rate sent;
    public final Rate pulled;

    public final LargeFrames largeFrames = new LargeFrames(2 * FrameReader.MAX_FRAME_BYTES);

    /** A signature covers the body, so a large first request has to be held before anyone knows who sent it. */
    final LargeFrames unauthenticatedFrames = new LargeFrames(5 << 20);

    /** For subscriptions, and for pulls that wait. */
    final FairShares held;

    public final Requests requests = new Requests();
    final UnservedRequests unserved;

    private boolean handingOver;

    public RocketMqServer(Engine engine, CommitGate gate, RocketMqOptions options) {
        this.engine = engine;
        this.gate = gate;
        this.options = options;
        this.sent = new Rate(engine::nowMillis);
        this.pulled = new Rate(engine::nowMillis);
        this.held = engine.openPool(32 << 20).share(4 << 20, 8 << 10);
        this.unserved = new UnservedRequests("RocketMQ", engine::uptimeMillis);
    }

    /**
     * Has requests answered with {@code GO_AWAY} from now on, and ends the pulls that wait, so that their clients make
     * one. Returns whether there are any clients.
     */
    public boolean announceHandover() {
        handingOver = true;
        List<Caller> all = callers.all();
        all.forEach(caller -> caller.pulls.hurry());
        return !all.isEmpty();
    }

    boolean isHandingOver() {
        return handingOver;
    }
}
