package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.message.Value;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.view.DropReason;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A session's commands on exchanges and bindings. Removing something that is not there succeeds. */
public final class Exchanges {
    static final String RESERVED_PREFIX = "amq.";

    /** What every vhost has. The default exchange, whose name is empty, is the router's own. */
    static final Map<String, ExchangeSpec> STANDARD = Map.of(
            "amq.direct", standard(ExchangeType.DIRECT, false),
            "amq.fanout", standard(ExchangeType.FANOUT, false),
            "amq.topic", standard(ExchangeType.TOPIC, false),
            "amq.headers", standard(ExchangeType.HEADERS, false),
            "amq.match", standard(ExchangeType.HEADERS, false),
            "amq.rabbitmq.trace", standard(ExchangeType.TOPIC, true));

    /** Which namespace a binding's destination is in. AMQP's name of a queue may also lead to a topic. */
    public enum Target {
        QUEUE,
        TOPIC,
        EXCHANGE
    }

    private final Session session;

    Exchanges(Session session) {
        this.session = session;
    }

    /** Whether every vhost has an exchange of this name. */
    public static boolean isStandard(String name) {
        return STANDARD.containsKey(name);
    }

    /** They are sorted, since a seed must always give the same log. */
    static void declareStandard(Core core, Vhost vhost) {
        new TreeMap<>(STANDARD)
                .forEach((name, spec) ->
                        core.record(new TopologyChanges.ExchangeDeclared(core.state.nextId(), vhost, name, spec)));
    }

    /** Refuses the arguments of a new exchange unless they are valid. */
    static void validate(ExchangeSpec spec, String subject) {
        String problem = spec.type().problemWith(spec.arguments());
        if (problem != null) {
            throw Refusal.precondition(problem);
        }
        Setting.shortName(spec.arguments().get(Exchange.ALTERNATE), "arg 'alternate-exchange' for " + subject);
    }

    private static ExchangeSpec standard(ExchangeType type, boolean internal) {
        return new ExchangeSpec(type, true, false, internal, Map.of());
    }

    static Refusal reserved(String kind, String name) {
        return new Refusal(Refusal.Kind.ACCESS_REFUSED, kind + " name '" + name + "' contains reserved prefix 'amq.*'");
    }

    /** Makes an exchange, or checks that the one there is was declared alike. */
    public void declare(String name, ExchangeSpec spec) {
        requireNotDefault(name);
        session.requireOnExchange(Right.CONFIGURE, name);
        Exchange existing = session.vhost.exchanges.get(name);
        if (existing != null) {
            requireSame(spec, existing);
            return;
        }
        if (name.startsWith(RESERVED_PREFIX)) {
            throw reserved("exchange", name);
        }
        validate(spec, session.vhost.describeExchange(name));
        Value alternate = spec.arguments().get(Exchange.ALTERNATE);
        if (alternate != null) {
            session.requireOnExchange(Right.READ, name);
            session.requireOnExchange(Right.WRITE, alternate.show());
        }
        Core core = session.core;
        core.record(new TopologyChanges.ExchangeDeclared(core.state.nextId(), session.vhost, name, spec));
        LinkFeed.reviewAll(core, session.vhost);
    }

    /** Refuses unless the exchange exists. */
    public void check(String name) {
        requireNotDefault(name);
        require(name);
    }

    /** Returns how many messages a delayed exchange is holding back. */
    public long delayedCount(String name) {
        return session.core.state.orphanedDelays.countFor(require(name));
    }

    public void delete(String name, boolean ifUnused) {
        requireNotDefault(name);
        if (name.startsWith(RESERVED_PREFIX)) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED,
                    "deletion of system " + session.vhost.describeExchange(name) + " not allowed");
        }
        session.requireOnExchange(Right.CONFIGURE, name);
        Exchange exchange = session.vhost.exchanges.get(name);
        if (exchange != null) {
            if (ifUnused && !exchange.bindings.isEmpty()) {
                throw Refusal.precondition(exchange.describe() + " in use");
            }
            session.countDropped(DropReason.DELETED, session.core.state.orphanedDelays.countFor(exchange));
            session.core.record(new TopologyChanges.Deleted(exchange));
        }
    }

    public void bind(String source, Target target, String destination, String key, Map<String, Value> arguments) {
        requireMayBind(source, target, destination);
        Destination to = switch (target) {
            case QUEUE -> session.queues().require(destination);
            case TOPIC -> session.partitions().require(Right.WRITE, destination);
            case EXCHANGE -> require(destination);
        };
        Binding binding = new Binding(require(source), to, key, arguments);
        String problem = binding.source().matcher.problemWith(key, arguments);
        if (problem != null) {
            throw Refusal.precondition(problem);
        }
        if (!binding.source().bindings.contains(binding)) {
            if (!session.vhost.links.isEmpty()) {
                Cycles.in(session.vhost).requireNoneByBinding(binding.source().address(), to.address());
            }
            session.core.record(new TopologyChanges.Bound(binding));
        }
    }

    public void unbind(String source, Target target, String destination, String key, Map<String, Value> arguments) {
        requireMayBind(source, target, destination);
        Exchange from = session.vhost.exchanges.get(source);
        Destination to = find(target, destination);
        if (from != null && to != null) {
            Binding binding = new Binding(from, to, key, arguments);
            if (from.bindings.contains(binding)) {
                session.core.record(new TopologyChanges.Unbound(binding));
            }
        }
    }

    Exchange require(String name) {
        Exchange exchange = session.vhost.exchanges.get(name);
        if (exchange == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no " + session.vhost.describeExchange(name));
        }
        return exchange;
    }

    private @Nullable Destination find(Target target, String name) {
        return switch (target) {
            case QUEUE -> session.queues().find(name);
            case TOPIC -> session.vhost.topics.get(name);
            case EXCHANGE -> session.vhost.exchanges.get(name);
        };
    }

    private void requireMayBind(String source, Target target, String destination) {
        requireNotDefault(source);
        if (target == Target.QUEUE) {
            session.requireOnQueue(Right.WRITE, destination);
        } else if (target == Target.TOPIC) {
            session.requireOnTopic(Right.WRITE, destination);
        } else {
            requireNotDefault(destination);
            session.requireOnExchange(Right.WRITE, destination);
        }
        session.requireOnExchange(Right.READ, source);
    }

    private static void requireNotDefault(String name) {
        if (name.isEmpty()) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, "operation not permitted on the default exchange");
        }
    }

    static void requireSame(ExchangeSpec received, Exchange existing) {
        ExchangeSpec current = existing.spec;
        String subject = existing.describe();
        Refusal.requireSame(
                "type", subject, received.type().label(), current.type().label());
        Refusal.requireSame("durable", subject, received.durable(), current.durable());
        Refusal.requireSame("auto_delete", subject, received.autoDelete(), current.autoDelete());
        Refusal.requireSame("internal", subject, received.internal(), current.internal());
        Setting.requireSame(Exchange.ALTERNATE, received.arguments(), current.arguments(), subject);
        if (current.type() == ExchangeType.DELAYED) {
            Setting.requireSame(ExchangeType.DELAYED_TYPE, received.arguments(), current.arguments(), subject);
        }
    }
}
