package dev.braidmq.engine.pop;

import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.value.Sizes;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Remembers the receipts of one batch while they are unused: to renew their leases, and to give the messages back if the client
 * asks again because it got no answer. Volatile.
 */
final class Holder extends Task {
    private static final int OWN_BYTES = 512;
    private static final int RECEIPT_BYTES = 144;
    private static final long MAX_RENEWED_MILLIS = Duration.ofHours(3).toMillis();
    private static final long LEAST_PERIOD_MILLIS = 100;

    final PopRequest request;
    final PopDispatcher dispatcher;

    /** Whether the client that it renews for is out of reach. */
    boolean isAway;

    private final Pops owner;
    private final Set<Receipt> receipts = new LinkedHashSet<>();
    private final long sinceMillis;
    private boolean isTouched;
    private boolean hasPutOffRenewal;
    private boolean hasEnded;

    Holder(Scheduler scheduler, PopDispatcher dispatcher, Poll poll, List<Popped.Leased> messages) {
        super(scheduler);
        this.dispatcher = dispatcher;
        this.request = poll.request;
        this.owner = poll.owner;
        this.sinceMillis = uptimeMillis();
        messages.forEach(message -> receipts.add(message.receipt()));
        owner.holders.add(this);
        owner.memory.add(priceOf(request, receipts.size()));
        wakeAfter(periodMillis());
    }

    static long priceOf(PopRequest request, int receiptCount) {
        return OWN_BYTES
                + Sizes.of(Objects.toString(request.attemptId(), ""))
                + Sizes.of(Objects.toString(request.renewFor(), ""))
                + (long) receiptCount * RECEIPT_BYTES;
    }

    List<Receipt> receipts() {
        return List.copyOf(receipts);
    }

    /** Hears that the client has used a receipt, and so has got the batch. */
    void used(Receipt receipt) {
        isTouched = true;
        remove(receipt);
    }

    /** Gives its messages back, unless the client has shown that it has them. */
    void giveBack() {
        if (!isTouched) {
            changeAll(lease -> Pops.unused(lease, nowMillis()));
            end();
        }
    }

    /** Has its leases end after so long. */
    void extend(long invisibleMillis) {
        changeAll(lease -> lease.until(nowMillis() + invisibleMillis));
    }

    void end() {
        if (!hasEnded) {
            hasEnded = true;
            cancelAlarm();
            dispatcher.holders.remove(this);
            owner.holders.remove(this);
            owner.memory.add(-priceOf(request, receipts.size()));
            receipts.clear();
        }
    }

    @Override
    protected void run() {
        if (request.renewFor() == null
                || uptimeMillis() - sinceMillis >= MAX_RENEWED_MILLIS
                || (isAway && hasPutOffRenewal)) {
            end();
        } else if (isAway && !hasEnded) {
            hasPutOffRenewal = true;
            wakeAfter(periodMillis() / 2);
        } else if (!hasEnded && beginStep()) {
            hasPutOffRenewal = false;
            wakeAfter(periodMillis());
            extend(request.invisibleMillis());
        }
    }

    private long periodMillis() {
        return request.renewFor() == null
                ? request.invisibleMillis()
                : Math.max(LEAST_PERIOD_MILLIS, request.invisibleMillis() / 2);
    }

    private void changeAll(UnaryOperator<PopLease> change) {
        for (Receipt receipt : receipts()) {
            if (!owner.change(dispatcher.group, dispatcher.topic, receipt, change)) {
                remove(receipt);
            }
        }
    }

    private void remove(Receipt receipt) {
        if (receipts.remove(receipt)) {
            dispatcher.holders.forget(receipt, this);
            owner.memory.add(-RECEIPT_BYTES);
        }
        if (receipts.isEmpty()) {
            end();
        }
    }
}
