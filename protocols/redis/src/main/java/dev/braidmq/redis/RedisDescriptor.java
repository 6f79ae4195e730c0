package dev.braidmq.redis;

import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.protocol.EngineSetup;
import dev.braidmq.broker.protocol.Listener;
import dev.braidmq.broker.protocol.ProtocolContext;
import dev.braidmq.broker.protocol.ProtocolDescriptor;
import dev.braidmq.broker.protocol.ProtocolService;
import dev.braidmq.net.Protocol;
import dev.braidmq.redis.connection.RedisOptions;
import dev.braidmq.redis.lua.ScriptLimits;
import dev.braidmq.redis.sentinel.Sentinel;
import dev.braidmq.redis.sentinel.SentinelProtocol;
import io.netty.util.NetUtil;
import java.util.List;

/** Describes Redis's protocol to the broker. */
public final class RedisDescriptor implements ProtocolDescriptor {
    private static final Listener PLAIN = Listener.plain("redis", 6379, "The Redis port.");
    private static final Listener TLS =
            Listener.tls("rediss", 6380, "The port of Redis over TLS, served when --tls-cert is set.");
    private static final Listener SENTINEL = Listener.plain(
                    "redis-sentinel", 0, "The port for clients of Redis Sentinel, usually 26379. It needs no login.")
            .offByDefault();
    private static final Listener SENTINEL_TLS = Listener.tls(
                    "rediss-sentinel", 0, "The same over TLS, served when --tls-cert is set too.")
            .offByDefault();
    private static final Setting MASTER_NAMES = Setting.names(
            "redis-sentinel-masters",
            "mymaster",
            "The names that SENTINEL MASTERS lists, for clients that look for theirs there.");
    private static final Setting MAX_MEMORY = Setting.size(
            "redis-max-memory",
            "256MiB",
            1,
            1L << 30,
            "The memory that caches Redis keys; never more than a third of the heap.");
    private static final Setting SCRIPT_TIMEOUT = Setting.duration(
            "redis-script-timeout", "2s", 1, 60_000, "How long a Lua script may run; all clients wait for it.");
    private static final Setting SCRIPT_MEMORY = Setting.size(
            "redis-script-memory", "64MiB", 1 << 20, 1L << 30, "The memory for a Lua script, outside the heap.");

    private static final Setting NOTIFY_KEYSPACE_EVENTS = Setting.eventClasses(
            "redis-notify-keyspace-events",
            "The keyspace notifications that are always on in every vhost, such as Ex.");

    @Override
    public String name() {
        return "redis";
    }

    @Override
    public String label() {
        return "Redis";
    }

    @Override
    public List<Listener> listeners() {
        return List.of(PLAIN, TLS, SENTINEL, SENTINEL_TLS);
    }

    @Override
    public List<Setting> settings() {
        return List.of(MAX_MEMORY, SCRIPT_TIMEOUT, SCRIPT_MEMORY, MASTER_NAMES, NOTIFY_KEYSPACE_EVENTS);
    }

    @Override
    public void configure(EngineSetup engine, Settings settings) {
        engine.limitKeyspace(settings.number(MAX_MEMORY));
    }

    @Override
    public ProtocolService open(ProtocolContext context) {
        Settings settings = context.settings();
        RedisOptions options = new RedisOptions(
                settings.maxMessageBytes(),
                settings.handshakeTimeout(),
                settings.maxLoginBytes(),
                context.clients().max(),
                new ScriptLimits(settings.duration(SCRIPT_TIMEOUT), settings.number(SCRIPT_MEMORY)));
        Sentinel sentinel = sentinel(context);
        RedisProtocol redis = new RedisProtocol(context.engine(), context.gate(), options, sentinel);
        redis.waitFor(context.replicas());
        redis.publishKeyEvents(settings.eventClasses(NOTIFY_KEYSPACE_EVENTS));
        Protocol ofSentinel = new SentinelProtocol(sentinel, context.gate(), options);
        return new ProtocolService() {
            @Override
            public Protocol protocolFor(Listener listener) {
                return listener.equals(SENTINEL) || listener.equals(SENTINEL_TLS) ? ofSentinel : redis;
            }

            @Override
            public void close() {
                redis.close();
            }
        };
    }

    private static Sentinel sentinel(ProtocolContext context) {
        Settings settings = context.settings();
        String bound = settings.bind().isAnyLocalAddress() ? null : NetUtil.toAddressString(settings.bind());
        return new Sentinel(
                settings.names(MASTER_NAMES),
                settings.advertise() != null ? settings.advertise() : bound,
                hasTls -> {
                    int alike = context.port(hasTls ? TLS : PLAIN);
                    return alike != 0 ? alike : context.port(hasTls ? PLAIN : TLS);
                },
                context.cluster());
    }
}
