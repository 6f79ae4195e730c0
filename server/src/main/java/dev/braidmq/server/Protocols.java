package dev.braidmq.server;

import dev.braidmq.amqp.AmqpOptions;
import dev.braidmq.amqp.AmqpProtocol;
import dev.braidmq.engine.Engine;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.Protocol;
import dev.braidmq.net.Tls;
import dev.braidmq.net.http.HttpProtocol;
import dev.braidmq.net.http.HttpService;
import dev.braidmq.nsq.NsqOptions;
import dev.braidmq.nsq.NsqProtocol;
import dev.braidmq.redis.RedisProtocol;
import dev.braidmq.redis.connection.RedisOptions;
import dev.braidmq.redis.lua.ScriptLimits;
import dev.braidmq.rocketmq.RocketMqProtocol;
import dev.braidmq.rocketmq.connection.RocketMqOptions;
import dev.braidmq.server.config.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes what each listener speaks, for one engine. */
final class Protocols {
    /** The names of the port settings without {@code -port}. */
    static final List<String> LISTENERS =
            List.of("amqp", "amqps", "nsq", "nsq-http", "nsq-lookup", "redis", "rediss", "rocketmq", "http");

    /** Puts a protocol on a listener. */
    interface Ports<E extends Exception> {
        /** Returns the listener's port, or 0 if it is off. */
        int serve(String name, @Nullable Tls tls, Protocol protocol) throws E;
    }

    private final Settings settings;
    private final @Nullable Tls tls;
    private @Nullable RedisProtocol redis;

    Protocols(Settings settings, @Nullable Tls tls) {
        this.settings = settings;
        this.tls = tls;
    }

    <E extends Exception> void open(Engine engine, CommitGate gate, HttpService admin, Ports<E> ports) throws E {
        AmqpProtocol amqp = new AmqpProtocol(
                engine,
                gate,
                new AmqpOptions(
                        settings.maxMessageBytes(),
                        settings.maxTableDepth(),
                        settings.maxChannels(),
                        settings.handshakeTimeout(),
                        settings.maxLoginBytes()));
        ports.serve("amqp", null, amqp);
        ports.serve("amqps", tls, amqp);
        openNsq(engine, gate, ports);
        openRedis(engine, gate, ports);
        openRocketMq(engine, gate, ports);
        ports.serve("http", null, http(admin, gate));
    }

    /** Frees what the protocols hold outside the heap, once the engine has ended. */
    void release() {
        if (redis != null) {
            redis.close();
        }
    }

    private <E extends Exception> void openNsq(Engine engine, CommitGate gate, Ports<E> ports) throws E {
        NsqOptions options = new NsqOptions(
                Math.min(settings.nsqMaxMessageBytes(), settings.maxMessageBytes()),
                settings.handshakeTimeout(),
                settings.maxLoginBytes(),
                settings.advertise(),
                tls);
        NsqProtocol nsq = new NsqProtocol(engine, gate, options);
        int tcpPort = ports.serve("nsq", null, nsq);
        int httpPort = ports.serve("nsq-http", null, http(nsq.nsqdApi(tcpPort), gate));
        ports.serve("nsq-lookup", null, http(nsq.lookupApi(tcpPort, httpPort), gate));
    }

    private <E extends Exception> void openRedis(Engine engine, CommitGate gate, Ports<E> ports) throws E {
        RedisOptions options = new RedisOptions(
                settings.maxMessageBytes(),
                settings.handshakeTimeout(),
                settings.maxLoginBytes(),
                new ScriptLimits(settings.redisScriptTimeout(), settings.redisScriptMemoryBytes()));
        redis = new RedisProtocol(engine, gate, options);
        ports.serve("redis", null, redis);
        ports.serve("rediss", tls, redis);
    }

    private <E extends Exception> void openRocketMq(Engine engine, CommitGate gate, Ports<E> ports) throws E {
        RocketMqOptions options = new RocketMqOptions(
                settings.maxMessageBytes(),
                settings.handshakeTimeout(),
                settings.maxLoginBytes(),
                settings.advertise(),
                settings.rocketMqAdvertisePort(),
                tls);
        RocketMqProtocol rocketMq = new RocketMqProtocol(engine, gate, options);
        ports.serve("rocketmq", null, rocketMq);
    }

    private Protocol http(HttpService service, CommitGate gate) {
        return new HttpProtocol(service, gate, settings.handshakeTimeout());
    }
}
