package dev.braidmq.engine;

import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.routing.Routable;
import dev.braidmq.engine.view.DropReason;
import dev.braidmq.store.Pressure;
import dev.braidmq.store.Store;
import dev.braidmq.store.StoreThreads;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.log.BlobRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What every command and chore works with: the state, the log that changes it, the agenda and the time. */
final class Core {
    final EngineOptions options;
    final Environment environment;
    final State state = new State(new Index());
    final Formats formats = new Formats(state);
    final AccessRules access;
    final Store store;
    final MessageBlobs blobs;
    final Agenda agenda;
    final KeyspaceHost keys;
    final Totals totals = new Totals();
    final Router router = new Router(this);
    final Arrivals arrivals = new Arrivals(this);
    final DeadLettering deadLettering = new DeadLettering(this);
    final Undeliverables undeliverables = new Undeliverables(this);
    final TimerFeed timerFeed = new TimerFeed(this);
    final Set<Session> sessions = new LinkedHashSet<>();

    /** The time of the command or turn at hand. It stands still meanwhile, so a time to live of 0 has a meaning. */
    long nowMillis;

    /** Counts changes to users and permissions, so that an answer can be kept until the next. */
    long accessVersion;

    /** Once set, sessions end without a trace, as they would in a crash. */
    boolean stopping;

    private final Runnable requestTurn;
    private final List<Cursor> progressing = new ArrayList<>();

    Core(EngineOptions options, Environment environment, Runnable requestTurn, Store.Listener listener)
            throws IOException {
        this.options = options;
        this.environment = environment;
        this.access = new AccessRules(options.access(), state);
        this.requestTurn = requestTurn;
        this.agenda = new Agenda(requestTurn);
        StoreThreads threads = new StoreThreads(
                environment.loop(),
                environment.sync(),
                environment.reads(),
                environment.maintenance(),
                environment.clock());
        this.store = Store.open(
                environment.disk(), options.store(), threads, environment.random(), state.index, formats, listener);
        this.blobs = new MessageBlobs(store, this::dialectOf);
        this.keys = new KeyspaceHost(this);
    }

    /** Logs a change and applies it. If that fails the state is unknown, so the engine stops and the batch is lost. */
    void record(Change change) {
        try {
            store.append(change);
            change.applyTo(state);
        } catch (RuntimeException | Error e) {
            store.fail(e);
            throw e;
        }
        requestTurn.run();
    }

    /** Keeps a staged blob, which is in no sequence yet. */
    void pin(BlobRef blob) {
        record(new BrokerChanges.Pinned(blob));
    }

    /** Lets go of staged blobs. A stopping engine leaves that to the next epoch. */
    void unpin(List<BlobRef> blobs) {
        if (!stopping) {
            blobs.forEach(blob -> record(new BrokerChanges.Unpinned(blob)));
        }
    }

    /** Starts a command that may log much: it gets a fresh batch if the open one is large, and a fresh time. */
    void beginCommand() {
        store.boundary();
        readClock();
    }

    void readClock() {
        nowMillis = environment.clock().millis();
    }

    /** Lets consumers and housekeeping catch up with what has happened so far. */
    void runChores() {
        try {
            if (!stopping) {
                agenda.run();
            }
        } catch (RuntimeException | Error e) {
            store.fail(e);
            throw e;
        }
    }

    /**
     * Starts a chore's next step, unless the disk is too far behind, in which case the chore runs again later.
     *
     * @param addsMessages whether the step is like a publish, and must wait whenever publishers do
     */
    boolean beginStep(Chore chore, boolean addsMessages) {
        store.boundary();
        Pressure pressure = store.pressure();
        if (pressure == Pressure.EVERYONE || (addsMessages && pressure == Pressure.PUBLISHERS)) {
            agenda.block(chore);
            return false;
        }
        return true;
    }

    /** Returns what the open batch will record of a cursor, for the caller to add to. */
    Cursor.Progress progressOf(Cursor cursor) {
        if (cursor.progress == null) {
            cursor.progress = new Cursor.Progress();
            progressing.add(cursor);
            requestTurn.run();
        }
        return cursor.progress;
    }

    /** Settles a message that has been taken from a cursor. */
    void settle(Cursor cursor, long offset, int bodyBytes) {
        Cursor.Progress progress = progressOf(cursor);
        progress.settled.add(offset);
        progress.settledBytes += bodyBytes;
    }

    /** Settles a ready message that no consumer gets. */
    void takeAndSettle(Cursor cursor, long offset, int bodyBytes) {
        cursor.take(offset, bodyBytes);
        settle(cursor, offset, bodyBytes);
    }

    void recordProgress() {
        for (Cursor cursor : progressing) {
            Cursor.Progress progress = cursor.progress;
            cursor.progress = null;
            if (progress != null && !cursor.queue.deleted) {
                record(new CursorChanges.Advanced(
                        cursor, progress.deliveredTo, progress.settled, progress.settledBytes));
                QueueRetention.review(this, cursor.queue);
            }
        }
        progressing.clear();
    }

    Feed feedOf(Mailbox mailbox) {
        if (mailbox.feed == null) {
            mailbox.feed =
                    mailbox instanceof Queue queue ? new QueueFeed(this, queue) : new TopicFeed(this, (Topic) mailbox);
        }
        return mailbox.feed;
    }

    /** Has a mailbox looked at, after a change to its settings or its contents. */
    void review(Mailbox mailbox) {
        if (mailbox instanceof Queue queue) {
            QueueRetention.review(this, queue);
        }
        if (!mailbox.deleted && (mailbox.feed != null || mailbox.needsHousekeeping())) {
            agenda.wake(feedOf(mailbox));
        }
    }

    /** Drops the ready messages of a queue. */
    void purge(Queue queue) {
        queue.cursors.forEach(cursor -> dropReady(cursor, DropReason.PURGED));
        review(queue);
    }

    void dropReady(Cursor cursor, DropReason reason) {
        if (cursor.readyCount() > 0) {
            cursor.queue.vhost.drops.count(reason, cursor.readyCount());
            Cursor.Progress progress = progressOf(cursor);
            progress.settled.addAll(cursor.ready());
            progress.settledBytes += cursor.readyBytes();
            cursor.takeAllReady();
        }
    }

    /** Deletes a mailbox with its channels, and an ephemeral topic with its last channel. Dead letters are still sent. */
    void delete(Mailbox mailbox) {
        List<Mailbox> going = new ArrayList<>(List.of(mailbox));
        long droppedCount = mailbox.messageCount() + mailbox.delayedCount;
        if (mailbox instanceof Topic topic) {
            going.addAll(topic.channels.values());
            droppedCount += topic.preparedCount();
            List.copyOf(topic.channels.values()).forEach(channel -> deadLettering.deleteIfOwing(channel, false));
        } else {
            droppedCount += mailbox.leaseCount;
        }
        if (mailbox instanceof Queue queue && deadLettering.deleteIfOwing(queue, true)) {
            droppedCount -= state.require(queue.id, Queue.class).messageCount();
        } else {
            record(new TopologyChanges.Deleted(mailbox));
        }
        mailbox.vhost.drops.count(DropReason.DELETED, droppedCount);
        if (mailbox.owner != null) {
            mailbox.owner.disown(mailbox);
        }
        going.forEach(Mailbox::closeFeed);
        if (mailbox instanceof Channel channel) {
            if (channel.topic.spec.autoDelete() && channel.topic.channels.isEmpty() && !channel.topic.deleted) {
                delete(channel.topic);
            }
            review(channel.topic);
        }
    }

    Routable routable(Envelope envelope) {
        return new Routable(envelope, dialectOf(envelope));
    }

    Dialect dialectOf(Envelope envelope) {
        List<Dialect> dialects = options.dialects();
        for (int i = 0; i < dialects.size(); i++) {
            if (dialects.get(i).id() == envelope.dialect()) {
                return dialects.get(i);
            }
        }
        if (envelope.dialect() == PlainDialect.ID) {
            return PlainDialect.INSTANCE;
        }
        throw new IllegalStateException("no protocol reads properties of dialect " + envelope.dialect());
    }
}
