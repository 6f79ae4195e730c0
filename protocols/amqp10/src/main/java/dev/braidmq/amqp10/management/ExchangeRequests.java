package dev.braidmq.amqp10.management;

import dev.braidmq.engine.routing.Exchange;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import java.util.Objects;
import java.util.Set;

/** Declares and deletes exchanges. */
final class ExchangeRequests {
    private static final Set<String> FIELDS = Set.of("type", "durable", "auto_delete", "internal", "arguments");

    private final Exchanges exchanges;
    private final Vhost vhost;

    ExchangeRequests(Session session) {
        this.exchanges = session.exchanges();
        this.vhost = session.rights().vhost();
    }

    Response declare(String name, Request request) {
        request.requireFields("exchange", FIELDS);
        String label = Objects.requireNonNullElse(request.name("type"), "direct");
        ExchangeType type = ExchangeType.labelled(label);
        if (type == null) {
            throw Failure.badRequest("unknown exchange type '" + label + "'");
        }
        ExchangeSpec spec = new ExchangeSpec(
                type,
                request.flag("durable", true),
                request.flag("auto_delete", false),
                request.flag("internal", false),
                request.arguments());
        Request.requireNotDefault(name);
        if (Exchange.in(vhost, name) == null) {
            Request.requireOneLine(name);
            Request.requireUnreserved(name, vhost.describeExchange(name));
        }
        return Failure.where(Refusal.Kind.PRECONDITION_FAILED, Failure.CONFLICT, () -> {
            exchanges.declare(name, spec);
            return Response.NO_CONTENT;
        });
    }

    Response delete(String name) {
        Request.requireOneLine(name);
        Request.requireNotDefault(name);
        Request.requireUnreserved(name, vhost.describeExchange(name));
        exchanges.delete(name, false);
        return Response.NO_CONTENT;
    }
}
