package dev.braidmq.engine.routing;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.delay.Delays;
import dev.braidmq.engine.group.TopicRights;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.policy.Policies;
import dev.braidmq.engine.queue.Queues;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.settings.Setting;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.SessionTraffic;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.DeclarationListener;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A session's commands on exchanges and bindings. Removing something that is not there succeeds. */
public final class Exchanges {

    /** Which namespace a binding's destination is in. AMQP's name of a queue may also lead to a topic. */
    public enum Target {
        QUEUE,
        TOPIC,
        EXCHANGE
    }

    /** Refuses a new binding that would do harm. */
    public interface BindingCheck {
        void requireAllowed(Binding binding);
    }
    /** What the commands of all sessions work with. */
    public record Services(
            Recorder recorder,
            MemoryBudget budget,
            DestinationTable destinations,
            ExchangeTable table,
            Policies policies,
            Delays delays,
            DeclarationListener listener,
            BindingCheck bindingCheck) {}

    private final Services services;
    private final Rights rights;
    private final TopicRights topicRights;
    private final Queues queues;
    private final SessionTraffic traffic;

    private final Vhost vhost;

    public Exchanges(Services services, Rights rights, TopicRights topicRights, Queues queues, SessionTraffic traffic) {
        this.services = services;
        this.rights = rights;
        this.topicRights = topicRights;
        this.queues = queues;
        this.traffic = traffic;
        this.vhost = rights.vhost();
    }

    /** Makes an exchange, or checks that the one there is was declared alike. */
    public void declare(String name, ExchangeSpec spec) {
        requireNotDefault(name);
        rights.requireOnExchange(Right.CONFIGURE, name);
        Exchange existing = Exchange.in(vhost, name);
        if (existing != null) {
            spec.requireSameAs(existing);
            return;
        }
        if (name.startsWith(Names.RESERVED_PREFIX)) {
            throw Names.reserved("exchange", name);
        }
        spec.validate(vhost.describeExchange(name));
        Value alternate = spec.arguments().get(Setting.ALTERNATE_EXCHANGE);
        if (alternate != null) {
            rights.requireOnExchange(Right.READ, name);
            rights.requireOnExchange(Right.WRITE, alternate.show());
        }
        services.budget.requireRoom(Exchange.priceOf(name, spec), "another exchange");
        services.recorder.record(services.table.declarationOf(vhost, name, spec));
        rights.actor()
                .did(Action.CREATE
                        .on(require(name).address())
                        .with("type", spec.type().label())
                        .with("durable", spec.durable())
                        .with("arguments", spec.arguments(), Setting.ALTERNATE_EXCHANGE::equals));
        services.policies.applyTo(require(name));
        services.listener.declared(require(name));
    }

    /** Refuses unless the exchange exists. */
    public void check(String name) {
        requireNotDefault(name);
        require(name);
    }

    /** Returns how many messages a delayed exchange is holding back. */
    public long delayedCount(String name) {
        return services.delays.countFor(require(name));
    }

    public void delete(String name, boolean ifUnused) {
        requireNotDefault(name);
        if (name.startsWith(Names.RESERVED_PREFIX)) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED, "deletion of system " + vhost.describeExchange(name) + " not allowed");
        }
        rights.requireOnExchange(Right.CONFIGURE, name);
        Exchange exchange = Exchange.in(vhost, name);
        if (exchange != null) {
            if (ifUnused && !exchange.bindings().isEmpty()) {
                throw Refusal.precondition(exchange.describe() + " in use");
            }
            traffic.countDropped(DropReason.DELETED, services.delays.countFor(exchange));
            services.recorder.record(services.destinations.deletionOf(exchange));
            rights.actor().did(Action.DELETE.on(exchange.address()));
        }
    }

    public void bind(String source, Target target, String destination, String key, Map<String, Value> arguments) {
        requireMayBind(source, target, destination, key);
        Destination to = switch (target) {
            case QUEUE -> queues.require(destination);
            case TOPIC -> topicRights.topic(Right.WRITE, destination);
            case EXCHANGE -> require(destination);
        };
        Binding binding = new Binding(require(source), to, key, arguments);
        String problem = binding.source().spec().problemWith(key, arguments);
        if (problem != null) {
            throw Refusal.precondition(problem);
        }
        if (!binding.source().has(binding)) {
            services.bindingCheck.requireAllowed(binding);
            services.budget.requireRoom(
                    BindingPrices.atMost(binding.source().spec(), key, arguments), "another binding");
            services.recorder.record(new ExchangeChanges.Bound(services.table, binding));
            audit(Action.BIND, binding);
        }
    }

    public void unbind(String source, Target target, String destination, String key, Map<String, Value> arguments) {
        requireMayBind(source, target, destination, key);
        Exchange from = Exchange.in(vhost, source);
        Destination to = find(target, destination);
        if (from != null && to != null) {
            Binding binding = new Binding(from, to, key, arguments);
            if (from.has(binding)) {
                services.recorder.record(new ExchangeChanges.Unbound(services.table, binding));
                audit(Action.UNBIND, binding);
            }
        }
    }

    /** Returns the arguments of each binding between two ends that has a key. */
    public List<Map<String, Value>> argumentsOfBindings(String source, Target target, String destination, String key) {
        Exchange from = Exchange.in(vhost, source);
        Destination to = target == Target.QUEUE ? Mailbox.in(vhost, destination) : find(target, destination);
        return to == null
                ? List.of()
                : services.table.bindingsTo(to).stream()
                        .filter(binding ->
                                binding.source().equals(from) && binding.key().equals(key))
                        .map(Binding::arguments)
                        .toList();
    }

    /** Arguments are values that headers are matched against, which may be secret. */
    private void audit(Action action, Binding binding) {
        rights.actor()
                .did(action.on(binding.destination().address())
                        .with("source", binding.source().address().toString())
                        .with("key", binding.key())
                        .with("arguments", binding.arguments(), "x-match"::equals));
    }

    private Exchange require(String name) {
        return Exchange.require(vhost, name);
    }

    private @Nullable Destination find(Target target, String name) {
        return switch (target) {
            case QUEUE -> queues.find(name);
            case TOPIC -> Topic.in(vhost, name);
            case EXCHANGE -> Exchange.in(vhost, name);
        };
    }

    /** Refuses unless the user may add or remove such a binding. */
    public void requireMayBind(String source, Target target, String destination, String key) {
        requireNotDefault(source);
        if (target == Target.QUEUE) {
            rights.requireOnQueue(Right.WRITE, destination);
        } else if (target == Target.TOPIC) {
            rights.requireOnTopic(Right.WRITE, destination);
        } else {
            requireNotDefault(destination);
            rights.requireOnExchange(Right.WRITE, destination);
        }
        rights.requireOnExchange(Right.READ, source);
        if (Exchange.isTopic(vhost, source)) {
            rights.routingKeys().require(Right.READ, source, key);
        }
    }

    private static void requireNotDefault(String name) {
        if (name.isEmpty()) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, "operation not permitted on the default exchange");
        }
    }
}
