package dev.braidmq.server;

import dev.braidmq.admin.AdminDescriptor;
import dev.braidmq.amqp.AmqpDescriptor;
import dev.braidmq.amqp10.Amqp10Descriptor;
import dev.braidmq.broker.Broker;
import dev.braidmq.broker.Release;
import dev.braidmq.broker.config.SettingTable;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.broker.protocol.Protocols;
import dev.braidmq.nsq.NsqDescriptor;
import dev.braidmq.redis.RedisDescriptor;
import dev.braidmq.rocketmq.RocketMqDescriptor;
import java.time.InstantSource;

/** Braid with all its protocols. */
public final class Server {
    /** The one list of protocols. Ports are opened and shown in this order. */
    public static final Protocols PROTOCOLS = Protocols.of(
            new AmqpDescriptor(),
            new Amqp10Descriptor(),
            new NsqDescriptor(),
            new RedisDescriptor(),
            new RocketMqDescriptor(),
            new AdminDescriptor());

    public static final SettingTable SETTINGS = PROTOCOLS.settings();

    private Server() {}

    /** Starts a broker, and returns once every listener serves or, in a cluster, is open. */
    public static Broker start(Settings settings) throws StartupException {
        return start(settings, InstantSource.system());
    }

    /** Starts a broker whose expiries, delays, retention and acknowledgement timeouts follow a clock. */
    public static Broker start(Settings settings, InstantSource clock) throws StartupException {
        return settings.cluster() == null
                ? Broker.start(PROTOCOLS, settings, clock)
                : join(settings, clock, Release.CURRENT);
    }

    /** Starts a node of a cluster as a release. Only tests of upgrades pass any but the current one. */
    public static Broker join(Settings settings, InstantSource clock, Release release) throws StartupException {
        return Broker.join(PROTOCOLS, settings, clock, release, ClusterNode::open);
    }
}
