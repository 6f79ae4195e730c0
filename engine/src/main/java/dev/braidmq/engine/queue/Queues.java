package dev.braidmq.engine.queue;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.ReplyAddresses;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.MailboxChanges;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.RandomNames;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.settings.RuleChange;
import dev.braidmq.engine.settings.Setting;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Vhost;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A session's commands on queues, and on topics as far as their {@link StreamRole} lets them be seen as queues. */
public final class Queues {
    /** What the commands of all sessions work with. */
    public record Services(
            Recorder recorder,
            MemoryBudget budget,
            Scheduler scheduler,
            EngineClock clock,
            RandomNames names,
            Dispatchers dispatchers,
            CursorProgress progress,
            QueueFactory factory,
            QueueDeletion deletion,
            ExclusiveQueues exclusive,
            AbandonedQueues abandoned,
            IgnoredArguments ignoredArguments,
            ReplyAddresses replyAddresses,
            StreamHandler streams) {}

    private final Services services;
    private final Rights rights;

    private final Vhost vhost;
    private final Set<Queue> owned = new LinkedHashSet<>();

    public Queues(Services services, Rights rights) {
        this.services = services;
        this.rights = rights;
        this.vhost = rights.vhost();
    }

    /** Makes a queue, or checks that the one there is was declared alike. With an empty name it gets a new one. */
    public QueueStatus declare(String requestedName, QueueSpec spec) {
        return declareTyped(
                requestedName,
                requestedName.isEmpty()
                        ? spec
                        : Declarations.typed(vhost.settings(), spec, Queue.in(vhost, requestedName)));
    }

    /** Makes a queue that ends with the session, and returns its new name, which has a prefix. */
    public String declareTemporary(String prefix) {
        return declareTyped("", prefix, new QueueSpec(false, true, false, Map.of()))
                .name();
    }

    /** Deletes such a queue if it is still there, whatever rights the session has by now. */
    public void deleteTemporary(String name) {
        Queue queue = Queue.in(vhost, name);
        if (queue != null && owned.contains(queue)) {
            services.deletion.delete(queue);
        }
    }

    /**
     * Refuses unless the default exchange leads to a name, which may be another session's queue or a reply address. The
     * listener hears if its queue is deleted, until the result is run.
     */
    public Runnable watch(String name, Runnable onDeleted) {
        Mailbox mailbox = Mailbox.in(vhost, name);
        if (mailbox == null && services.replyAddresses.find(vhost, name) == null) {
            throw vhost.noQueue(name);
        }
        return mailbox == null ? () -> {} : services.dispatchers.watch(mailbox, onDeleted);
    }

    /** Makes a plain durable queue, unless there is a queue of that name, however that was declared. */
    public void open(String name) {
        Mailbox existing = find(name);
        if (existing != null && existing.type() == QueueType.STREAM && !existing.isMadeOnFirstUse()) {
            throw Refusal.precondition(existing.describe() + " is a stream; name it as a topic");
        } else if (!(existing instanceof Queue)) {
            declareTyped(name, QueueSpec.PLAIN);
        }
    }

    /** Changes how a queue treats keys and retries, and makes it if need be, as {@link #open} does. */
    public void changeRules(String name, RuleChange change) {
        rights.requireOnQueue(Right.CONFIGURE, name);
        QueueSpec.validateRules(change.given(), QueueType.CLASSIC, vhost.describeQueue(name));
        open(name);
        services.factory.changeRules(require(name), change, rights.actor());
    }

    /** Refuses unless the queue exists. A reply address counts as a queue with one consumer. */
    public QueueStatus check(String name) {
        services.clock.refresh();
        return services.replyAddresses.find(vhost, name) != null
                ? new QueueStatus(name, 0, 1)
                : statusOf(require(name));
    }

    /** Does the same, even for a queue that is another session's. */
    public QueueStatus checkAnyones(String name) {
        Mailbox mailbox = Mailbox.in(vhost, name);
        if (mailbox == null || services.abandoned.deleteIfAbandoned(mailbox)) {
            return check(name);
        }
        services.clock.refresh();
        return statusOf(mailbox);
    }

    /** Adds a consumer to a set of leases. Deliveries start after the call has returned. */
    public Subscription subscribe(Leases leases, String name, ConsumeOptions options, Consumer consumer) {
        Mailbox mailbox = readable(name);
        if (mailbox.type() == QueueType.STREAM && options.autoAck() && !consumer.grantsCredit()) {
            throw unsupportedOnStream("automatic acknowledgement", mailbox);
        }
        return leases.subscribe(services.dispatchers.of(mailbox), options, consumer);
    }
    /** Asks for one message. The answer comes during the call unless the disk is needed for it. */
    public Subscription get(Leases leases, String name, boolean autoAck, Consumer consumer) {
        Mailbox mailbox = readable(name);
        if (mailbox.type() == QueueType.STREAM) {
            throw unsupportedOnStream("getting single messages", mailbox);
        }
        return leases.get(services.dispatchers.of(mailbox), autoAck, consumer);
    }

    /**
     * Dead-letters what has expired or is over a limit, so that a purge will not take it. That may need the disk or many
     * turns, and otherwise is done on return. The future never fails, and completes on the engine thread.
     */
    public CompletableFuture<Void> prepareToPurge(String name) {
        rights.requireOnQueue(Right.READ, name);
        if (!(require(name) instanceof Queue queue)
                || queue.settings().deadLetterExchange() == null
                || !queue.needsHousekeeping()) {
            return CompletableFuture.completedFuture(null);
        }
        services.clock.refresh();
        CompletableFuture<Void> prepared =
                QueueDispatcher.of(services.dispatchers, queue).dropDeadHeads();
        services.scheduler.run();
        return prepared;
    }

    /** Drops the ready and the deferred messages, and returns how many there were. It follows {@link #prepareToPurge}. */
    public long purge(String name) {
        rights.requireOnQueue(Right.READ, name);
        if (!(require(name) instanceof Queue queue)) {
            throw unsupportedOnStream("purging", require(name));
        }
        // What has expired or is over a limit is no longer there to be purged, but to be dead-lettered.
        services.clock.refresh();
        services.dispatchers.review(queue);
        services.scheduler.run();
        long count = queue.messageCount() + queue.deferredCount();
        services.progress.purge(queue);
        rights.actor().purged(queue.address(), "ready", count);
        return count;
    }

    /** A paused queue fills, and hands its consumers nothing. */
    public void setPaused(String name, boolean paused) {
        rights.requireOnQueue(Right.CONFIGURE, name);
        if (!(require(name) instanceof Queue queue)) {
            throw unsupportedOnStream("pausing as a queue", require(name));
        }
        rights.actor().paused(queue.address(), queue.isPaused(), paused);
        services.recorder.record(new MailboxChanges.Paused(queue, paused));
        services.dispatchers.review(queue);
    }

    /** Deletes a queue if there is one, and returns how many ready and deferred messages went with it. */
    public long delete(String name, boolean ifUnused, boolean ifEmpty) {
        rights.requireOnQueue(Right.CONFIGURE, name);
        Mailbox mailbox = find(name);
        if (mailbox == null || isOnlyShared(mailbox)) {
            return 0;
        }
        long count = mailbox.messageCount() + mailbox.deferredCount();
        if (ifEmpty && count > 0) {
            throw Refusal.precondition(mailbox.describe() + " not empty");
        }
        if (ifUnused && services.dispatchers.consumerCount(mailbox) > 0) {
            throw Refusal.precondition(mailbox.describe() + " in use");
        }
        if (mailbox instanceof Queue queue) {
            services.deletion.delete(queue);
        } else {
            services.streams.delete(mailbox);
        }
        rights.actor().did(Action.DELETE.on(mailbox.address()).with("messages", count));
        return count;
    }

    /** Refuses unless there is a queue of a name, or a stream that was declared as one. */
    public void requireDeclared(String name) {
        if (isOnlyShared(require(name))) {
            throw vhost.noQueue(name);
        }
    }

    public Mailbox require(String name) {
        Mailbox mailbox = find(name);
        if (mailbox == null) {
            throw vhost.noQueue(name);
        }
        return mailbox;
    }

    /** Returns a queue for a caller that can name a topic as a topic, and so never means one by this. */
    public Queue requireQueue(String name) {
        if (!(find(name) instanceof Queue queue)) {
            throw vhost.noQueue(name);
        }
        return queue;
    }

    /** Returns a queue or topic, and refuses if it is another session's. */
    public @Nullable Mailbox find(String name) {
        Mailbox mailbox = Mailbox.in(vhost, name);
        if (mailbox != null
                && services.exclusive.hasOwner(mailbox)
                && !(mailbox instanceof Queue queue && owned.contains(queue))) {
            if (services.abandoned.deleteIfAbandoned(mailbox)) {
                return Mailbox.in(vhost, name);
            }
            throw Declarations.locked(mailbox);
        }
        return mailbox;
    }

    /** Deletes the session's exclusive queues. */
    public void close() {
        if (services.recorder.isStopping()) {
            List.copyOf(owned).forEach(services.exclusive::forget);
        } else {
            services.abandoned.deleteAll(owned);
        }
    }

    private QueueStatus declareTyped(String requestedName, QueueSpec spec) {
        return declareTyped(requestedName, "amq.gen-", spec);
    }

    private QueueStatus declareTyped(String requestedName, String prefix, QueueSpec spec) {
        services.clock.refresh();
        String name = requestedName.isEmpty() ? services.names.next(prefix) : requestedName;
        if (requestedName.startsWith(Names.RESERVED_PREFIX)) {
            throw Names.reserved("queue", name);
        }
        rights.requireOnQueue(Right.CONFIGURE, name);
        Mailbox existing = find(name);
        if (existing == null && spec.type() == QueueType.STREAM) {
            existing = (Mailbox) vhost.find(Address.Kind.TOPIC, name);
        }
        if (existing != null && !Declarations.yields(existing, spec)) {
            Declarations.requireEquivalent(spec, existing);
            services.ignoredArguments.logChanges(spec, existing);
            if (existing.type() == QueueType.STREAM) {
                boolean wasAnothers = existing.isMadeOnFirstUse();
                Map<String, Value> added = Declarations.addedBy(spec, existing);
                if (!added.isEmpty()) {
                    services.budget.requireRoom(Sizes.of(added), "a stream's arguments");
                }
                services.streams.declareAgain(existing, added);
                services.ignoredArguments.log(existing);
                if (wasAnothers && !existing.isMadeOnFirstUse()) {
                    rights.actor().did(Action.CHANGE.on(existing.address()).with("retention", "stream"));
                }
            }
            return statusOf(existing);
        }
        validate(name, spec, requestedName.isEmpty());
        vhost.requireBelowQueueLimit(Address.Kind.QUEUE, name);
        if (spec.type() == QueueType.STREAM) {
            services.budget.requireRoom(services.streams.priceOf(name, spec), "another stream");
        } else {
            services.budget.requireRoom(Queue.priceOf(name, spec), "another queue");
        }
        Mailbox made = spec.type() == QueueType.STREAM
                ? services.streams.declare(vhost, name, spec)
                : services.factory.create(vhost, name, spec);
        rights.actor().did(spec.toEvent(made.address()));
        services.ignoredArguments.log(made);
        if (spec.exclusive()) {
            services.exclusive.own((Queue) made, owned);
        }
        return new QueueStatus(name, 0, 0);
    }

    private Mailbox readable(String name) {
        services.clock.refresh();
        rights.requireOnQueue(Right.READ, name);
        return require(name);
    }
    /** Counts after whatever is due has been delivered or dropped. Being asked about is a use of the queue. */
    private QueueStatus statusOf(Mailbox mailbox) {
        services.dispatchers.markUsed(mailbox, services.clock.uptimeMillis());
        services.dispatchers.review(mailbox);
        services.scheduler.run();
        return new QueueStatus(mailbox.name(), mailbox.messageCount(), services.dispatchers.consumerCount(mailbox));
    }

    private void validate(String name, QueueSpec spec, boolean serverNamed) {
        spec.validate(vhost.describeQueue(name));
        if (serverNamed && spec.type() != QueueType.CLASSIC) {
            throw Refusal.precondition("Cannot declare a queue of type " + spec.type() + " without a name");
        }
        Value deadLetterExchange = Setting.DEAD_LETTER_EXCHANGE.in(spec.arguments());
        if (deadLetterExchange != null) {
            rights.requireOnQueue(Right.READ, name);
            rights.requireOnExchange(Right.WRITE, deadLetterExchange.show());
        }
    }

    private static Refusal unsupportedOnStream(String operation, Mailbox stream) {
        return isOnlyShared(stream)
                ? Refusal.of(
                        Refusal.Kind.NOT_FOUND,
                        operation,
                        what -> stream.vhost().noQueue(stream.name()).text() + ", where " + what + " is not supported")
                : Refusal.of(
                        Refusal.Kind.UNSUPPORTED,
                        operation,
                        what -> what + " not supported by stream queues " + stream.describe());
    }

    private static boolean isOnlyShared(Mailbox mailbox) {
        return mailbox.role() != StreamRole.DECLARED;
    }
}
