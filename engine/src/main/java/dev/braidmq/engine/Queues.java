package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.message.Text;
import dev.braidmq.engine.message.Value;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A session's commands on queues, and on topics as far as their {@link StreamRole} lets AMQP see them as queues. */
public final class Queues {
    static final QueueSpec PLAIN = new QueueSpec(true, false, false, Map.of());

    private static final Logger LOG = LoggerFactory.getLogger(Queues.class);
    private static final int MAX_LOGGED_ARGUMENTS = 32;

    private final Session session;

    Queues(Session session) {
        this.session = session;
    }

    /** Makes a queue, or checks that the one there is was declared alike. With an empty name it gets a new one. */
    public QueueStatus declare(String requestedName, QueueSpec spec) {
        Vhost vhost = session.vhost;
        return declareTyped(
                requestedName,
                requestedName.isEmpty() ? spec : typed(vhost.settings, spec, vhost.queues.get(requestedName)));
    }

    /** A queue that is classic stays so for clients that name no type, whatever the default has become since. */
    static QueueSpec typed(VhostSettings settings, QueueSpec spec, @Nullable Queue existing) {
        return existing != null && existing.type == QueueType.CLASSIC ? spec : settings.typed(spec);
    }

    private QueueStatus declareTyped(String requestedName, QueueSpec spec) {
        Core core = session.core;
        core.readClock();
        String name = requestedName.isEmpty() ? Engine.randomName(core, "amq.gen-") : requestedName;
        if (requestedName.startsWith(Exchanges.RESERVED_PREFIX)) {
            throw Exchanges.reserved("queue", name);
        }
        session.requireOnQueue(Right.CONFIGURE, name);
        Mailbox existing = find(name);
        if (existing == null && spec.type() == QueueType.STREAM) {
            existing = session.vhost.topics.get(name);
        }
        if (existing != null && !yields(existing, spec)) {
            requireSame(spec, existing);
            Topics.keepAsStream(core, existing);
            if (existing instanceof Topic stream) {
                Topics.setRole(core, stream, StreamRole.DECLARED);
            }
            return statusOf(existing);
        }
        validate(name, spec, requestedName.isEmpty());
        long id = core.state.nextId();
        core.record(new TopologyChanges.MailboxDeclared(id, session.vhost, name, spec));
        Mailbox mailbox = core.state.require(id, Mailbox.class);
        logIgnoredArguments(mailbox);
        if (spec.exclusive()) {
            session.own(mailbox);
        }
        if (mailbox instanceof Topic) {
            LinkFeed.reviewAll(core, session.vhost);
        }
        core.review(mailbox);
        return new QueueStatus(name, 0, 0);
    }

    /** Makes a plain durable queue, unless there is a queue of that name, however that was declared. */
    public void open(String name) {
        Mailbox existing = find(name);
        if (existing instanceof Topic stream && !stream.madeOnFirstUse) {
            throw Refusal.precondition(stream.describe() + " is a stream; name it as a topic");
        } else if (!(existing instanceof Queue)) {
            declareTyped(name, PLAIN);
        }
    }

    /** Does the same on the engine's own authority. */
    static Queue open(Core core, Vhost vhost, String name) {
        if (!vhost.queues.containsKey(name)) {
            core.record(new TopologyChanges.MailboxDeclared(core.state.nextId(), vhost, name, PLAIN));
        }
        return Objects.requireNonNull(vhost.queues.get(name));
    }

    /** Refuses unless the queue exists. A reply address counts as a queue with one consumer. */
    public QueueStatus check(String name) {
        session.core.readClock();
        return session.vhost.replyAddresses.containsKey(name) ? new QueueStatus(name, 0, 1) : statusOf(require(name));
    }

    /**
     * Dead-letters what has expired or is over a limit, so that a purge will not take it. That may need the disk or many
     * turns, and otherwise is done on return. The future never fails, and completes on the engine thread.
     */
    public CompletableFuture<Void> prepareToPurge(String name) {
        session.requireOnQueue(Right.READ, name);
        if (!(require(name) instanceof Queue queue)
                || queue.settings.deadLetterExchange() == null
                || !queue.needsHousekeeping()) {
            return CompletableFuture.completedFuture(null);
        }
        session.core.readClock();
        CompletableFuture<Void> prepared = ((QueueFeed) session.core.feedOf(queue)).dropDeadHeads();
        session.core.runChores();
        return prepared;
    }

    /** Drops the ready messages, and returns how many there were. It follows {@link #prepareToPurge}. */
    public long purge(String name) {
        session.requireOnQueue(Right.READ, name);
        if (!(require(name) instanceof Queue queue)) {
            throw unsupportedOnStream("queue.purge", require(name));
        }
        // What has expired or is over a limit is no longer there to be purged, but to be dead-lettered.
        session.core.readClock();
        session.core.review(queue);
        session.core.runChores();
        long count = queue.messageCount();
        session.core.purge(queue);
        return count;
    }

    /** A paused queue fills, and hands its consumers nothing. */
    public void setPaused(String name, boolean paused) {
        session.requireOnQueue(Right.CONFIGURE, name);
        if (!(require(name) instanceof Queue queue)) {
            throw unsupportedOnStream("pausing as a queue", require(name));
        }
        session.core.record(new TopicChanges.Paused(queue, paused));
        session.core.review(queue);
    }

    /** Deletes a queue if there is one, and returns how many ready messages went with it. */
    public long delete(String name, boolean ifUnused, boolean ifEmpty) {
        session.requireOnQueue(Right.CONFIGURE, name);
        Mailbox mailbox = find(name);
        if (mailbox == null || isOnlyShared(mailbox)) {
            return 0;
        }
        long count = mailbox.messageCount();
        if (ifEmpty && count > 0) {
            throw Refusal.precondition(mailbox.describe() + " not empty");
        }
        if (ifUnused && mailbox.consumerCount() > 0) {
            throw Refusal.precondition(mailbox.describe() + " in use");
        }
        session.core.delete(mailbox);
        return count;
    }

    /** Refuses unless there is a queue of a name, or a stream that was declared as one. */
    public void requireDeclared(String name) {
        if (isOnlyShared(require(name))) {
            throw session.vhost.noQueue(name);
        }
    }

    static Refusal unsupportedOnStream(String what, Mailbox stream) {
        return isOnlyShared(stream)
                ? new Refusal(
                        Refusal.Kind.NOT_FOUND,
                        stream.vhost.noQueue(stream.name).text() + ", where " + what + " is not supported")
                : new Refusal(Refusal.Kind.UNSUPPORTED, what + " not supported by stream queues " + stream.describe());
    }

    Mailbox require(String name) {
        Mailbox mailbox = find(name);
        if (mailbox == null) {
            throw session.vhost.noQueue(name);
        }
        return mailbox;
    }

    /** Returns a queue for a caller that can name a topic as a topic, and so never means one by this. */
    Queue requireQueue(String name) {
        if (!(find(name) instanceof Queue queue)) {
            throw session.vhost.noQueue(name);
        }
        return queue;
    }

    private static boolean isOnlyShared(Mailbox mailbox) {
        return mailbox instanceof Topic topic && topic.role != StreamRole.DECLARED;
    }

    /** AMQP has no way to warn a client, so the log names each such argument once. */
    private static void logIgnoredArguments(Mailbox made) {
        Set<String> logged = made.vhost.loggedArguments;
        for (String argument : made.spec.ignoredArguments()) {
            if (logged.size() < MAX_LOGGED_ARGUMENTS && logged.add(argument)) {
                LOG.warn(
                        "{}",
                        Text.printable("The argument '" + argument + "' of " + made.describe()
                                + " has no effect; it will not be named again for other queues"));
            }
        }
    }

    /** Returns a queue or topic, and refuses if it is another session's. */
    @Nullable
    Mailbox find(String name) {
        Mailbox mailbox = session.vhost.mailbox(name);
        if (mailbox != null && mailbox.owner != null && !mailbox.owner.equals(session)) {
            throw locked(mailbox);
        }
        return mailbox;
    }

    /** Counts after whatever is due has been delivered or dropped. Being asked about is a use of the queue. */
    private QueueStatus statusOf(Mailbox mailbox) {
        Core core = session.core;
        if (mailbox.feed != null) {
            mailbox.feed.usedMillis = core.nowMillis;
        }
        core.review(mailbox);
        core.runChores();
        return new QueueStatus(mailbox.name, mailbox.messageCount(), mailbox.consumerCount());
    }

    /** A topic that another protocol made never keeps an ordinary queue from having its name. */
    static boolean yields(Mailbox existing, QueueSpec spec) {
        return existing instanceof Topic topic && topic.madeOnFirstUse && spec.type() != QueueType.STREAM;
    }

    /** Refuses a new queue's properties and arguments unless they are valid for its type. */
    static void validate(QueueSpec spec, String subject) {
        if (spec.type() != QueueType.CLASSIC) {
            requireUnset(spec.exclusive(), "exclusive-owner", subject);
            requireUnset(spec.autoDelete(), "auto-delete", subject);
            requireUnset(!spec.durable(), "non-durable", subject);
        }
        Setting.validate(spec, subject);
    }

    private void validate(String name, QueueSpec spec, boolean serverNamed) {
        validate(spec, session.vhost.describeQueue(name));
        if (serverNamed && spec.type() != QueueType.CLASSIC) {
            throw Refusal.precondition("Cannot declare a queue of type " + spec.type() + " without a name");
        }
        Value deadLetterExchange = Setting.DEAD_LETTER_EXCHANGE.in(spec.arguments());
        if (deadLetterExchange != null) {
            session.requireOnQueue(Right.READ, name);
            session.requireOnExchange(Right.WRITE, deadLetterExchange.show());
        }
    }

    private static void requireUnset(boolean isSet, String property, String subject) {
        if (isSet) {
            throw Refusal.precondition("invalid property '" + property + "' for " + subject);
        }
    }

    static void requireSame(QueueSpec received, Mailbox existing) {
        QueueSpec current = existing.spec;
        String subject = existing.describe();
        if (received.exclusive() != current.exclusive()) {
            throw locked(existing);
        }
        // An exclusive queue never survives a restart, whatever it was declared as.
        if (!current.exclusive()) {
            Refusal.requireSame("durable", subject, received.durable(), current.durable());
        }
        Refusal.requireSame("auto_delete", subject, received.autoDelete(), current.autoDelete());
        Refusal.requireSame(QueueType.ARGUMENT, subject, received.type(), existing.type);
        Setting.requireSame(received.arguments(), current.arguments(), subject);
    }

    private static Refusal locked(Mailbox mailbox) {
        return new Refusal(
                Refusal.Kind.LOCKED,
                "cannot obtain exclusive access to locked " + mailbox.describe()
                        + ". It belongs to another connection, or was declared with another exclusive flag");
    }
}
