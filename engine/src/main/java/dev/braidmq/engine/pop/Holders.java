package dev.braidmq.engine.pop;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The {@link Holder}s of one group in one topic. */
final class Holders {
    private final Map<Receipt, Holder> byReceipt = new HashMap<>();
    private final Map<String, Holder> byAttempt = new HashMap<>();

    boolean isEmpty() {
        return byReceipt.isEmpty();
    }

    void add(Holder holder) {
        holder.receipts().forEach(receipt -> byReceipt.put(receipt, holder));
        if (holder.request.attemptId() != null) {
            byAttempt.put(holder.request.attemptId(), holder);
        }
    }

    /** Hears that a client has used a receipt. */
    void used(Receipt receipt) {
        Holder holder = byReceipt.isEmpty() ? null : byReceipt.get(receipt);
        if (holder != null) {
            holder.used(receipt);
        }
    }

    /** Hears that a client asks again, as it got no answer. */
    void repeated(String attemptId) {
        Holder holder = byAttempt.get(attemptId);
        if (holder != null) {
            holder.giveBack();
        }
    }

    void forget(Receipt receipt, Holder holder) {
        byReceipt.remove(receipt, holder);
    }

    void remove(Holder holder) {
        holder.receipts().forEach(receipt -> forget(receipt, holder));
        byAttempt.remove(holder.request.attemptId(), holder);
    }

    void endAll() {
        List.copyOf(byReceipt.values()).forEach(Holder::end);
    }
}
