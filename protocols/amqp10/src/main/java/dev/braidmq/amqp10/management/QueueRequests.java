package dev.braidmq.amqp10.management;

import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.TypedValue;
import dev.braidmq.engine.queue.QueueStatus;
import dev.braidmq.engine.queue.Queues;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Vhost;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Declares, describes, purges and deletes queues. */
final class QueueRequests {
    private static final Set<String> FIELDS = Set.of("durable", "exclusive", "auto_delete", "arguments");

    /** How RabbitMQ describes an address of direct reply-to. */
    private static final String REPLY_TYPE = "rabbit_volatile_queue";

    private static final QueueSpec REPLY_SPEC = new QueueSpec(false, true, true, Map.of());

    private final Queues queues;
    private final Vhost vhost;
    private final String node;

    QueueRequests(Session session, String node) {
        this.queues = session.queues();
        this.vhost = session.rights().vhost();
        this.node = node;
    }

    Response get(String name) {
        try {
            return describe(Response.OK, queues.checkAnyones(name));
        } catch (Refusal refusal) {
            throw refusal.kind() == Refusal.Kind.NOT_FOUND
                    ? new Failure(Failure.NOT_FOUND, vhost.describeQueue(name) + " not found")
                    : refusal;
        }
    }

    Response declare(String name, Request request) {
        request.requireFields("queue", FIELDS);
        QueueSpec spec = new QueueSpec(
                request.flag("durable", true),
                request.flag("exclusive", false),
                request.flag("auto_delete", false),
                request.arguments());
        if (name.isEmpty()) {
            throw Failure.badRequest("declare queue with empty name not allowed");
        }
        Request.requireOneLine(name);
        Request.requireUnreserved(name, vhost.describeQueue(name));
        Mailbox before = Mailbox.in(vhost, name);
        boolean wasDeclared = before != null && !before.isMadeOnFirstUse();
        int invalid = !wasDeclared && hasFlagsThatItsTypeLacks(spec) ? Failure.BAD_REQUEST : Failure.CONFLICT;
        QueueStatus status = Failure.where(Refusal.Kind.PRECONDITION_FAILED, invalid, () -> queues.declare(name, spec));
        return describe(
                wasDeclared && Objects.equals(before, Mailbox.in(vhost, name)) ? Response.OK : Response.CREATED,
                status);
    }

    /** A purge may first have to wait for what has expired to be dead-lettered. */
    CompletableFuture<Void> prepareToPurge(String name) {
        return Failure.where(Refusal.Kind.NOT_FOUND, Failure.NOT_FOUND, () -> queues.prepareToPurge(name));
    }

    Response purge(String name) {
        return counted(Failure.where(
                Refusal.Kind.NOT_FOUND, Failure.NOT_FOUND, () -> Refusal.calling("purge", () -> queues.purge(name))));
    }

    Response delete(String name) {
        Request.requireOneLine(name);
        return counted(queues.delete(name, false, false));
    }

    private static boolean hasFlagsThatItsTypeLacks(QueueSpec spec) {
        Value type = spec.arguments().get(QueueType.ARGUMENT);
        return (spec.exclusive() || spec.autoDelete() || !spec.durable())
                && type != null
                && List.of(QueueType.QUORUM.toString(), QueueType.STREAM.toString())
                        .contains(type.show());
    }

    private static Response counted(long messages) {
        return new Response(Response.OK, out -> {
            int start = out.begin();
            out.string("message_count").number(Kind.ULONG, messages).endMap(start, 1);
        });
    }

    /** The node that serves a connection leads every queue. */
    private Response describe(int code, QueueStatus status) {
        Mailbox mailbox = Mailbox.in(vhost, status.name());
        QueueSpec spec = mailbox == null ? REPLY_SPEC : mailbox.spec();
        String type = mailbox == null ? REPLY_TYPE : mailbox.type().toString();
        Map<String, Value> arguments = new LinkedHashMap<>(spec.arguments());
        if (mailbox != null) {
            arguments.put(QueueType.ARGUMENT, new Value.Chars(type));
        }
        return new Response(code, out -> {
            int start = out.begin();
            out.string("name").string(status.name());
            out.string("vhost").string(vhost.name());
            out.string("type").string(type);
            out.string("durable").flag(spec.durable());
            out.string("exclusive").flag(spec.exclusive());
            out.string("auto_delete").flag(spec.autoDelete());
            Response.writeArguments(out.string("arguments"), TypedValue.allOf(arguments));
            out.string("message_count").number(Kind.ULONG, status.messages());
            out.string("consumer_count").number(Kind.UINT, status.consumers());
            out.string("leader").string(node);
            out.string("replicas").strings(List.of(node));
            out.endMap(start, 11);
        });
    }
}
