package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.filter.SourceFilters;
import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.Frame;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.amqp10.frames.ProtocolError.Scope;
import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.apache.qpid.protonj2.types.messaging.TerminusExpiryPolicy;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.ReceiverSettleMode;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.jspecify.annotations.Nullable;

/** Answers one attach: it checks what is asked for, makes what the address needs, and makes the link. */
final class Attaching {
    private static final int SOURCE_FIELD = 5;
    private static final int FILTER_FIELD = 7;
    private static final String DYNAMIC_PREFIX = "amq.dyn-";
    private static final Symbol PAIRED = Symbol.valueOf("paired");
    private static final Symbol PRIORITY = Symbol.valueOf("rabbitmq:priority");
    private static final Symbol DELAYED_DELIVERY = Symbol.valueOf("DELAYED_DELIVERY");

    private final LinkSession session;
    private final Session client;
    private final Attach asked;
    private final Frame frame;
    private final boolean clientSends;
    private final @Nullable Source source;
    private final @Nullable Target target;
    private final Attach answer;
    private @Nullable String temporaryQueue;

    Attaching(LinkSession session, Attach asked, Frame frame) {
        this.session = session;
        this.client = session.owner.client;
        this.asked = asked;
        this.frame = frame;
        this.clientSends = asked.getRole() == Role.SENDER;
        this.source = asked.getSource();
        this.target = asked.hasTarget() ? asked.<Target>getTarget() : null;
        this.answer = refusal();
    }

    /** Runs what may lack a right. As on RabbitMQ, that ends the session. */
    static void authorize(Runnable work) {
        try {
            work.run();
        } catch (Refusal refusal) {
            throw refusal.kind() == Refusal.Kind.ACCESS_REFUSED ? ProtocolError.of(Scope.SESSION, refusal) : refusal;
        }
    }

    /** Makes the link, or throws a {@link ProtocolError}. */
    Link makeLink() {
        Link link = null;
        try {
            requireSupported();
            client.memory().requireRoom(Link.priceOf(frame), "another link");
            link = clientSends ? incomingLink() : outgoingLink();
            link.temporaryQueue = temporaryQueue;
            return link;
        } catch (Refusal refusal) {
            throw ProtocolError.of(Scope.LINK, refusal);
        } catch (InvalidInput invalid) {
            throw ProtocolError.of(Scope.LINK, invalid);
        } finally {
            if (link == null && temporaryQueue != null) {
                client.queues().deleteTemporary(temporaryQueue);
            }
        }
    }

    /** Returns the broker's attach for the link that was made. */
    Attach answer() {
        return answer;
    }

    /** Returns an attach without the broker's terminus, which tells the client that a detach follows. */
    Attach refusal() {
        Attach attach = new Attach().setName(asked.getName()).setHandle(asked.getHandle());
        if (asked.hasSenderSettleMode()) {
            attach.setSenderSettleMode(asked.getSenderSettleMode());
        }
        return clientSends
                ? attach.setRole(Role.RECEIVER).setSource(Termini.echo(source))
                : attach.setRole(Role.SENDER).setTarget(Termini.echo(target)).setInitialDeliveryCount(0);
    }

    private void requireSupported() {
        if (asked.hasCoordinator()) {
            throw notImplemented("Transactions not supported");
        } else if (asked.getIncompleteUnsettled()
                || (asked.getUnsettled() != null && !asked.getUnsettled().isEmpty())) {
            throw notImplemented("Link recovery not supported");
        } else if (asked.getReceiverSettleMode() == ReceiverSettleMode.SECOND && !isSettled()) {
            throw notImplemented("rcv-settle-mode second not supported");
        }
        Termini.requireKnownOutcomes(source);
    }

    private Link incomingLink() {
        if (target == null) {
            throw InvalidInput.invalidField("Attach refused: a sender needs a target");
        }
        answer.setTarget(Termini.echo(target)).setMaxMessageSize(session.owner.services.options.maxMessageBytes());
        String address = target.getAddress();
        if (ManagementLink.ADDRESS.equals(address)) {
            requirePaired();
            answer.setMaxMessageSize(ManagementLink.MAX_REQUEST_BYTES);
            return new ManagementLink(session, asked);
        }
        if (Termini.listOf(asked.getDesiredCapabilities()).contains(DELAYED_DELIVERY)) {
            answer.setOfferedCapabilities(DELAYED_DELIVERY);
        }
        if (target.isDynamic()) {
            if (address != null || !Termini.listOf(target.getCapabilities()).contains(Termini.TEMPORARY_QUEUE)) {
                throw notImplemented(
                        "Dynamic target not supported: it needs the capability temporary-queue, and no address");
            }
            PublishingLink.requireWritable(client, "");
            String queue = makeTemporaryQueue(DYNAMIC_PREFIX);
            answer.setTarget(Termini.dynamicTarget(queue));
            return new PublishingLink(session, asked, Route.toQueue(queue));
        } else if (address == null) {
            return new PublishingLink(session, asked, null);
        }
        Route route = require(Route.ofTarget(address), address);
        PublishingLink.requireWritable(client, route.exchange());
        makeQueueOf(route);
        return new PublishingLink(session, asked, route);
    }

    private Link outgoingLink() {
        if (source == null) {
            throw InvalidInput.invalidField("Attach refused: a receiver needs a source");
        }
        answer.setSenderSettleMode(isSettled() ? SenderSettleMode.SETTLED : SenderSettleMode.UNSETTLED)
                .setTarget((Target) null);
        if (asked.hasMaxMessageSize()) {
            answer.setMaxMessageSize(asked.getMaxMessageSize());
        }
        String address = source.getAddress();
        if (source.isDynamic()) {
            return dynamicSource(source);
        } else if (address == null) {
            throw InvalidInput.invalidField("Attach refused: a source needs an address");
        }
        Source echo = Objects.requireNonNull(Termini.echo(source));
        if (address.equals(ManagementLink.ADDRESS)) {
            requirePaired();
            if (session.managementReplies.containsKey(asked.getName())) {
                throw Refusal.precondition("the management link pair '" + asked.getName() + "' has a receiver already");
            }
            answer.setSenderSettleMode(SenderSettleMode.SETTLED).setSource(echo).setTarget(Termini.echo(target));
            OutgoingLink replies = new OutgoingLink(session, asked, true);
            session.managementReplies.put(replies.name, replies);
            return replies;
        }
        Route route = require(Route.ofSource(address), address);
        makeQueueOf(route);
        String queue = route.queue();
        return consume(queue != null ? queue : boundQueue(route), Termini.withOutcomes(echo, source));
    }

    private Link dynamicSource(Source wanted) {
        List<Symbol> capabilities = wanted.getAddress() == null ? Termini.listOf(wanted.getCapabilities()) : List.of();
        boolean endsWithLink = wanted.getDurable() == TerminusDurability.NONE
                && wanted.getExpiryPolicy() == TerminusExpiryPolicy.LINK_DETACH
                && (wanted.getTimeout() == null || wanted.getTimeout().longValue() == 0);
        if (capabilities.contains(Termini.VOLATILE_QUEUE) && endsWithLink && isSettled()) {
            if (!filters().selectsAll()) {
                throw notImplemented("filters and offsets work only on streams, and not on direct replies");
            }
            ReplyLink replies = new ReplyLink(session, asked);
            answer.setSource(Termini.dynamicSource(replies.queue(), Termini.VOLATILE_QUEUE));
            return replies;
        } else if (capabilities.contains(Termini.TEMPORARY_QUEUE)) {
            String queue = makeTemporaryQueue(DYNAMIC_PREFIX);
            return consume(queue, Termini.withOutcomes(Termini.dynamicSource(queue, Termini.TEMPORARY_QUEUE), wanted));
        }
        throw notImplemented("Dynamic source not supported: it needs no address, and the capability temporary-queue, or"
                + " rabbitmq:volatile-queue on a settled link with the expiry-policy link-detach");
    }

    private Link consume(String queue, Source answered) {
        authorize(() -> client.rights().requireOnQueue(Right.READ, queue));
        Mailbox mailbox = client.queues().require(queue);
        SourceFilters filters = filters();
        Map<String, Value> arguments = new HashMap<>();
        if (mailbox.type() == QueueType.STREAM) {
            arguments.putAll(filters.arguments());
            answered.setFilter(filters.inEffect());
            answer.setOfferedCapabilities(
                    Symbol.valueOf("AMQP_FILTEX_PROP_V1_0"), Symbol.valueOf("AMQP_FILTEX_SQL_V1_0"));
        } else if (!filters.selectsAll()) {
            throw notImplemented("filters and offsets work only on streams, and " + mailbox.describe() + " is none");
        } else if (temporaryQueue == null && Termini.browses(answered)) {
            throw notImplemented("distribution-mode copy works only on streams, and " + mailbox.describe()
                    + " is none; look at its messages with braid peek");
        }
        if (property(PRIORITY) instanceof Number priority) {
            arguments.put("x-priority", new Value.Whole(priority.longValue()));
        }
        answer.setSource(answered);
        return new ConsumingLink(
                session, asked, queue, new ConsumeOptions(0, isSettled(), false, Map.copyOf(arguments)), filters);
    }

    private SourceFilters filters() {
        Encoded given = frame.field(SOURCE_FIELD).undescribed().item(FILTER_FIELD);
        return SourceFilters.parse(given.isNull() ? null : given.raw(), session.owner.services.options.maxTableDepth());
    }

    /** It is durable whatever the terminus says, since clients say nothing by default and send it durable messages. */
    private void makeQueueOf(Route route) {
        String queue = route.queue();
        if (queue != null && route.makesQueue() && Mailbox.in(client.rights().vhost(), queue) == null) {
            authorize(() -> client.queues().open(queue));
        }
    }

    private String boundQueue(Route route) {
        client.exchanges().check(route.exchange());
        String queue = makeTemporaryQueue("amq.gen-");
        String key = Objects.requireNonNullElse(route.key(), "");
        authorize(() -> client.exchanges().bind(route.exchange(), Exchanges.Target.QUEUE, queue, key, Map.of()));
        return queue;
    }

    private String makeTemporaryQueue(String prefix) {
        authorize(() -> temporaryQueue = client.queues().declareTemporary(prefix));
        return Objects.requireNonNull(temporaryQueue);
    }

    private void requirePaired() {
        if (!Boolean.TRUE.equals(property(PAIRED))) {
            throw InvalidInput.invalidField("Link property 'paired' is not set to boolean value 'true'");
        }
        answer.setProperties(Map.of(PAIRED, true));
    }

    private @Nullable Object property(Symbol name) {
        return asked.getProperties() == null ? null : asked.getProperties().get(name);
    }

    private boolean isSettled() {
        return asked.getSenderSettleMode() == SenderSettleMode.SETTLED;
    }

    private static Route require(@Nullable Route route, String address) {
        if (route == null) {
            throw InvalidInput.invalidField("Attach refused: bad address '" + address
                    + "'; use /queues/QUEUE or, to send, /exchanges/EXCHANGE/KEY");
        } else if (Text.encode(Objects.requireNonNullElse(route.key(), "")).length > Names.MAX_BYTES) {
            throw InvalidInput.invalidField(
                    "Attach refused: a queue's name or a routing key may have at most " + Names.MAX_BYTES + " bytes");
        }
        return route;
    }

    private static ProtocolError notImplemented(String text) {
        return ProtocolError.ofLink(Condition.NOT_IMPLEMENTED, text);
    }
}
