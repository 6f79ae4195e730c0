package dev.braidmq.nsq;

import dev.braidmq.engine.Engine;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.Protocol;
import dev.braidmq.net.http.HttpService;
import io.netty.channel.Channel;
import java.util.LinkedHashSet;
import java.util.Set;

/** Serves NSQ's TCP protocol, and holds what its connections and its HTTP APIs share. */
public final class NsqProtocol implements Protocol {
    final Engine engine;
    final CommitGate gate;
    final NsqOptions options;
    final long startSeconds = System.currentTimeMillis() / 1000;

    /** The open connections that have published. */
    final Set<Client> producers = new LinkedHashSet<>();

    public NsqProtocol(Engine engine, CommitGate gate, NsqOptions options) {
        this.engine = engine;
        this.gate = gate;
        this.options = options;
    }

    @Override
    public void accept(Channel channel, boolean overLimit) {
        Protocol.serve(new NsqConnection(this, channel, overLimit));
    }

    /** Returns nsqd's HTTP API. A port that is off is 0. */
    public HttpService nsqdApi(int tcpPort) {
        NsqHttp http = new NsqHttp(this);
        new NsqdRoutes(this, tcpPort).addTo(http);
        return http;
    }

    /** Returns nsqlookupd's HTTP API, which names this broker as the one producer of every topic. */
    public HttpService lookupApi(int tcpPort, int httpPort) {
        NsqHttp http = new NsqHttp(this);
        new LookupRoutes(options, tcpPort, httpPort).addTo(http);
        return http;
    }
}
