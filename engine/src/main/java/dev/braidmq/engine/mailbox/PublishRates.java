package dev.braidmq.engine.mailbox;

import dev.braidmq.engine.settings.QueueSettings;
import java.util.Map;
import java.util.WeakHashMap;

/** Holds mailboxes to their {@code max-publish-rate}, by giving each message a turn. Volatile: its times are uptimes. */
public final class PublishRates {
    /** How much of its rate an idle mailbox saves up. Publishers are asked again only ten times a second. */
    private static final long BURST_MILLIS = 250;

    /** When a mailbox will have room for its next message, under the rate that it had then. */
    private record Turn(long rate, double millis) {}

    private final Map<Mailbox, Turn> nextTurns = new WeakHashMap<>();
    /**
     * Counts a message, and returns when there will be room for the next. Only a sender that can be held back may call
     * it, or the debt has no bound.
     */
    public double takeTurn(Mailbox mailbox, long uptimeMillis) {
        long rate = mailbox.settings().maxPublishRate();
        if (rate == QueueSettings.NONE) {
            return 0;
        }
        double millis = Math.max(nextTurnMillis(mailbox), (double) (uptimeMillis - BURST_MILLIS)) + 1000.0 / rate;
        nextTurns.put(mailbox, new Turn(rate, millis));
        return millis;
    }

    public boolean isOverRate(Mailbox mailbox, long uptimeMillis) {
        return nextTurnMillis(mailbox) > uptimeMillis;
    }
    /** A new rate starts without debt. */
    private double nextTurnMillis(Mailbox mailbox) {
        long rate = mailbox.settings().maxPublishRate();
        Turn turn = rate == QueueSettings.NONE || mailbox.isDeleted() ? null : nextTurns.get(mailbox);
        return turn == null || turn.rate != rate ? Double.NEGATIVE_INFINITY : turn.millis;
    }
}
