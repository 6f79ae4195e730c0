package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.amqp.wire.ReplyCode;
import dev.braidmq.amqp.wire.WireReader;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.delivery.ReplyAddress;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks a publisher's properties, and draws from them what the engine needs to know. */
final class IncomingProperties {
    private static final int PERSISTENT = 2;
    private static final String CC = "CC";
    private static final String BCC = "BCC";

    private IncomingProperties() {}

    /** Makes a message's envelope. The reply address is that of the publisher's channel, if it has one. */
    static Envelope envelopeOf(
            String exchange, String routingKey, Properties sent, Session session, @Nullable ReplyAddress replyAddress) {
        Properties properties = sent;
        String user = sent.text(Property.USER_ID);
        if (user != null) {
            requireSender(session.rights(), user);
        }
        if (Consuming.REPLY_QUEUE.equals(sent.text(Property.REPLY_TO))) {
            if (replyAddress == null) {
                throw Refusal.precondition("fast reply consumer does not exist");
            }
            properties = properties.with(Property.REPLY_TO, replyAddress.name());
        }
        Map<String, Value> headers = checkHeaders(sent) ? sent.headers() : Map.of();
        if (headers.containsKey(BCC)) {
            properties = properties.withHeaders(Set.of(BCC), Map.of());
        }
        return new Envelope(
                exchange,
                routingKey,
                keysIn(headers, CC),
                keysIn(headers, BCC),
                AmqpDialect.ID,
                properties.bytes(),
                sent.octet(Property.DELIVERY_MODE) == PERSISTENT,
                sent.has(Property.PRIORITY) ? sent.octet(Property.PRIORITY) : Envelope.NO_PRIORITY,
                ttlOf(sent.text(Property.EXPIRATION)),
                List.of());
    }

    /** Whether they depend on neither the user's rights nor the channel's consumers, which may change. */
    static boolean meanTheSameEachTime(Properties properties) {
        return !properties.has(Property.USER_ID) && !properties.has(Property.REPLY_TO);
    }

    /**
     * Walks the headers, since a malformed table that was stored would break its consumers instead of its publisher.
     * Returns whether any of them adds routing keys.
     */
    private static boolean checkHeaders(Properties properties) {
        boolean addsKeys = false;
        WireReader fields = properties.has(Property.HEADERS)
                ? properties.read(Property.HEADERS).nested()
                : null;
        while (fields != null && fields.remaining() > 0) {
            String key = fields.shortString();
            addsKeys |= key.equals(CC) || key.equals(BCC);
            fields.skipValue();
        }
        return addsKeys;
    }

    private static List<String> keysIn(Map<String, Value> headers, String name) {
        Value value = headers.get(name);
        if (value == null) {
            return List.of();
        }
        if (!(value instanceof Value.Array array)) {
            throw new AmqpException(
                    ReplyCode.PRECONDITION_FAILED, "invalid message: the " + name + " header must be an array");
        }
        return array.items().stream()
                .filter(Value.Chars.class::isInstance)
                .map(Value::show)
                .toList();
    }

    private static long ttlOf(@Nullable String expiration) {
        if (expiration == null) {
            return Envelope.NO_TTL;
        }
        boolean digits = !expiration.isEmpty()
                && expiration.length() <= 18
                && expiration.chars().allMatch(digit -> digit >= '0' && digit <= '9');
        if (!digits || Long.parseLong(expiration) > Durations.MAX_MILLIS) {
            throw new AmqpException(
                    ReplyCode.PRECONDITION_FAILED,
                    "invalid expiration '" + expiration + "': expected milliseconds from 0 to " + Durations.MAX_MILLIS);
        }
        return Long.parseLong(expiration);
    }

    /** Refuses a message that claims to be from another user, unless this one may impersonate. */
    private static void requireSender(Rights rights, String claimedName) {
        if (!rights.maySendAs(claimedName)) {
            throw Refusal.precondition("user_id property set to '" + claimedName + "' but authenticated user was '"
                    + rights.principal().name() + "'");
        }
    }
}
