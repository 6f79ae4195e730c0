package dev.braidmq.engine.queue;

import dev.braidmq.engine.delivery.Dispatcher;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.delivery.Lease;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.Backoff;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Works at the head of a queue, one message a step: serves consumers, drops what is over a limit or too old, and answers
 * gets, in that order of preference. A step that needs the disk ends the run, and the reader wakes it again.
 */
public class QueueDispatcher extends Dispatcher {
    /** What the dispatchers of all queues and channels work with. */
    public record Services(
            Scheduler scheduler,
            Recorder recorder,
            EngineClock clock,
            MessageBlobs blobs,
            Statistics statistics,
            Dispatchers dispatchers,
            CursorProgress progress,
            Verdicts verdicts,
            Deferrals deferrals,
            DeadLetterHandler deadLetters,
            KeyedPicker.Factory keyedPickers) {}

    protected final Services services;
    private final Queue queue;
    private final MessagePicker picker;
    private final Runnable deleteQueue;
    private final ActiveConsumers consumers;
    private final HeadReader reader;
    private final DeadHeads deadHeads;
    private final Deliverer deliverer;

    private final ArrayDeque<Subscription> gets = new ArrayDeque<>(0);

    /** It chooses in place of the other picker while the queue has an ordering. */
    private @Nullable KeyedPicker keyed;

    /** The consumer whose next message is being read. */
    private @Nullable Subscription readingFor;

    /** While somebody waits for it, no consumer is served. */
    private @Nullable CompletableFuture<Void> deadHeadsGone;

    private @Nullable QueueRetention retention;

    /** Whether its last run ended at a message that it had yet to read, or at the end of its turn. */
    private boolean unfinished;

    private boolean retired;

    @SuppressWarnings("this-escape") // Its parts only keep the reference.
    public QueueDispatcher(Services services, Queue queue, MessagePicker picker, Runnable deleteQueue) {
        super(services.scheduler, queue, services.statistics.trafficOf(queue));
        this.services = services;
        this.queue = queue;
        this.picker = picker;
        this.deleteQueue = deleteQueue;
        this.consumers = new ActiveConsumers(queue, subscriptions, this);
        this.reader = new HeadReader(services.blobs, this);
        this.deadHeads = new DeadHeads(queue, services.progress, services.deadLetters, reader, this);
        this.deliverer = new Deliverer(queue, services.progress, this::served, consumers, reader);
    }

    public static QueueDispatcher of(Dispatchers dispatchers, Queue queue) {
        return (QueueDispatcher) dispatchers.of(queue);
    }

    @Override
    public final boolean serves(Subscription subscription) {
        return consumers.serves(subscription);
    }

    @Override
    public final void review() {
        followOrdering();
        reviewRetention();
        wake();
    }
    /** Hears that messages which had been delivered are ready again. */
    public final void messagesCameBack() {
        picker.messagesCameBack();
        wake();
    }
    /** Has the keys of its messages read again, after a change to any number of those. */
    public final void forgetKeys() {
        if (keyed != null) {
            keyed.forget();
            wake();
        }
    }

    /** Returns the task that lets go of what the queue has finished. */
    public final QueueRetention retention() {
        if (retention == null) {
            retention = new QueueRetention(services.scheduler, services.recorder, queue);
        }
        return retention;
    }

    final @Nullable KeyedPicker keyed() {
        return keyed;
    }

    final void reviewRetention() {
        if (queue.retainsAny()) {
            retention().review();
        }
    }

    /** Completes once no head is expired or over a limit, or one cannot be read, or the queue is deleted. */
    CompletableFuture<Void> dropDeadHeads() {
        if (deadHeadsGone == null) {
            deadHeadsGone = new CompletableFuture<>();
        }
        wake();
        return deadHeadsGone;
    }

    @Override
    protected final void add(Subscription subscription) {
        markUsed(uptimeMillis());
        if (subscription.isGet()) {
            gets.add(subscription);
            wake();
            return;
        }
        if (subscription.options().exclusive() && queue.settings().singleActiveConsumer()) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, queue.describe() + " in exclusive use");
        }
        requireNoExclusiveConflict(subscription);
        subscriptions.add(subscription);
        consumers.added(subscription);
    }

    @Override
    protected final void remove(Subscription subscription) {
        if (subscription.isGet()) {
            gets.remove(subscription);
            return;
        }
        subscriptions.remove(subscription);
        consumers.removed(subscription);
        if (subscriptions.isEmpty() && !queue.isDeleted() && !services.recorder.isStopping()) {
            markUsed(services.clock.exactUptimeMillis());
            if (queue.spec().autoDelete()) {
                deleteQueue.run();
            } else {
                review();
            }
        }
    }

    @Override
    protected final void resume(Subscription subscription) {
        consumers.resume(subscription);
    }

    @Override
    protected final void askedIfCaughtUp(Subscription subscription) {
        consumers.askedIfCaughtUp(subscription);
    }

    @Override
    protected final void arrived(int lane) {
        wake();
    }

    @Override
    protected void settle(Lease lease, Verdict verdict) {
        services.verdicts.pass(queue, lease, verdict);
    }

    @Override
    protected final void amend(Lease lease, Amendment amendment) {
        services.verdicts.amend(queue, lease, amendment);
    }

    @Override
    protected final void leaseEnded(Lease lease) {
        if (keyed != null) {
            keyed.changed(lease.lane(), lease.offset());
        }
    }

    @Override
    protected final void checkInvariants() {
        if (keyed != null) {
            keyed.checkInvariants();
        }
    }

    @Override
    protected final void finishRequeuing() {
        services.verdicts.putBackRequeued();
        messagesCameBack();
    }

    @Override
    protected final void redeliverAfter(Lease lease, long delayMillis) {
        services.verdicts.redeliverAfter(queue, lease, delayMillis);
        wake();
    }

    @Override
    protected final List<Subscription> everyone() {
        List<Subscription> all = super.everyone();
        all.addAll(gets);
        return all;
    }

    @Override
    protected final void close() {
        super.close();
        if (keyed != null) {
            keyed.forget();
        }
        endWaitForDeadHeads();
    }

    @Override
    protected final boolean retire() {
        retired = !unfinished
                && (keyed == null || keyed.isEmpty())
                && gets.isEmpty()
                && deadHeadsGone == null
                && (retention == null || retention.isIdle());
        if (retired) {
            queue.cursors().forEach(Cursor::shrink);
        }
        return retired;
    }

    @Override
    protected final @Nullable Memo memo() {
        return deadHeads.futureArrivals;
    }

    @Override
    protected final void recall(Memo memo) {
        deadHeads.futureArrivals = (FutureArrivals) memo;
    }

    @Override
    protected void run() {
        if (retired) {
            // What it had read ahead has arrived.
            return;
        }
        unfinished = true;
        followOrdering();
        if (readingFor != null) {
            readingFor.diskAnswered();
            readingFor = null;
        }
        services.deferrals.wakeDue(queue, this);
        try {
            for (Slice slice = Slice.counted(); !queue.isDeleted() && beginStep() && step(slice); ) {
                if (slice.isOverAfter(Slice.DECISION)) {
                    postpone();
                    break;
                }
            }
        } catch (IOException e) {
            stopAt(e);
            endWaitForDeadHeads();
            unfinished = false;
        }
        expireIfUnused();
        if (!unfinished || !isUnattended()) {
            services.dispatchers.finishedRun(this);
        }
    }

    /**
     * Hears that the head of a cursor is damaged, and returns whether the queue can go on without it. By default it cannot,
     * since it promises order.
     */
    protected boolean passOver(Cursor damaged) {
        return false;
    }

    /** A consumer may finish what it holds from before the damage, or each attempt would bring all that back. */
    private void stopAt(IOException cause) {
        wakeAfter(RETRY_MILLIS);
        for (Subscription subscription : everyone()) {
            if (cause instanceof DamageException && subscription.heldCount() > 0) {
                wakeAfter(Backoff.MAX_MILLIS);
            } else {
                subscription.fail(cause);
            }
        }
    }

    /** Does one thing, and returns whether there may be another to do now. */
    private boolean step(Slice slice) throws IOException {
        if (keyed != null && !keyed.catchUp(slice)) {
            return true;
        }
        Cursor top = picker.next();
        if (top == null) {
            return endWaitForDeadHeads() || answerEmpty() || finish();
        }
        Subscription next = queue.isPaused() || deadHeadsGone != null || services.deferrals.holdsBack(queue, this)
                ? null
                : consumers.next();
        KeyedPicker.Outcome search = next == null || keyed == null ? null : keyed.search(slice);
        if (next != null && search != KeyedPicker.Outcome.NONE) {
            boolean stepped = search == null ? serveOrPassOver(next, top) : serveByKey(next, search);
            if (!stepped) {
                readingFor = next;
                next.awaitDisk();
            }
            return stepped;
        }
        DeadHeads.Outcome outcome = deadHeads.dropOne(top);
        if (outcome != DeadHeads.Outcome.ALL_ALIVE) {
            return outcome == DeadHeads.Outcome.DROPPED_ONE;
        }
        if (endWaitForDeadHeads()) {
            return true;
        } else if (keyed == null) {
            return gets.isEmpty() ? finish() : serveHead(gets.element(), top);
        } else if (!gets.isEmpty()) {
            search = keyed.search(slice);
            return search == KeyedPicker.Outcome.NONE ? answerEmpty() : serveByKey(gets.element(), search);
        }
        search = keyed.lookAhead(slice, !subscriptions.isEmpty());
        return search == KeyedPicker.Outcome.NONE ? finish() : search == KeyedPicker.Outcome.SLICE_IS_OVER;
    }

    private void followOrdering() {
        Ordering ordering = queue.ordering();
        if (keyed != null && !keyed.ordering().equals(ordering)) {
            keyed.forget();
            keyed = null;
        }
        if (keyed == null && ordering != null) {
            keyed = services.keyedPickers.pickerFor(queue, ordering, this);
        }
    }

    private void served(Cursor cursor) {
        if (keyed == null) {
            picker.served(cursor);
        } else {
            keyed.served();
        }
    }

    private boolean finish() {
        unfinished = false;
        consumers.reportCaughtUp();
        return false;
    }

    /** Returns whether anybody was waiting. */
    private boolean endWaitForDeadHeads() {
        CompletableFuture<Void> awaited = deadHeadsGone;
        deadHeadsGone = null;
        return awaited != null && awaited.complete(null);
    }

    private boolean answerEmpty() {
        Subscription get = gets.peek();
        if (get != null) {
            get.cancel();
            get.consumer().ended();
        }
        return get != null;
    }

    private boolean serveOrPassOver(Subscription subscription, Cursor cursor) throws IOException {
        try {
            return serveHead(subscription, cursor);
        } catch (DamageException e) {
            if (!passOver(cursor)) {
                throw e;
            }
            return true;
        }
    }

    private boolean serveHead(Subscription subscription, Cursor cursor) throws IOException {
        Entry entry = reader.entry(cursor);
        return entry != null && serve(subscription, cursor, cursor.head(), entry);
    }

    private boolean serveByKey(Subscription subscription, KeyedPicker.Outcome search) throws IOException {
        if (search != KeyedPicker.Outcome.FOUND) {
            return search == KeyedPicker.Outcome.SLICE_IS_OVER;
        }
        KeyedPicker chooser = Objects.requireNonNull(keyed);
        KeyedPicker.Pick pick = chooser.found();
        try {
            return serve(subscription, pick.cursor(), pick.offset(), pick.entry());
        } catch (DamageException reported) {
            chooser.setAside();
            return true;
        }
    }

    private boolean serve(Subscription subscription, Cursor cursor, long offset, Entry entry) throws IOException {
        // A message in its very last millisecond still goes to a consumer that is ready for it.
        DeathCause cause = deadHeads.causeOfDeath(cursor, offset, entry, nowMillis() - 1);
        if (cause != null) {
            return deadHeads.drop(cursor, offset, entry, cause);
        }
        return deliverer.deliver(subscription, cursor, offset, entry);
    }

    private void expireIfUnused() {
        long expiresMillis = queue.settings().expiresMillis();
        if (expiresMillis == QueueSettings.NONE || queue.isDeleted() || !subscriptions.isEmpty()) {
            return;
        }
        long leftMillis = usedMillis() + expiresMillis - uptimeMillis();
        if (leftMillis > 0) {
            wakeAfter(leftMillis);
        } else if (beginStep()) {
            deleteQueue.run();
        }
    }
}
