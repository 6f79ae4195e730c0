package dev.braidmq.engine.undeliverable;

import dev.braidmq.engine.value.Refusal;
import java.util.Arrays;
import java.util.Locale;

/** Why a message is in the undeliverable store. Its number is its lane there, and keeps its meaning for good. */
public enum UndeliverableReason {
    DEAD_LETTER_NO_ROUTE(0, "a dead letter had no route"),
    DEAD_LETTER_TARGET_FULL(1, "a dead letter's target was full"),
    DEAD_LETTER_CYCLE(2, "a dead letter would have gone round in a cycle"),
    DELAYED_NO_ROUTE(3, "a delayed message had no route when it came due"),
    DELAYED_TARGET_FULL(4, "a delayed message's target was full when it came due"),
    LINK_NO_ROUTE(5, "a link's message matched no binding"),
    DELIVERY_LIMIT(6, "a message passed the default delivery limit, and its queue has no dead-letter exchange"),
    UNRESOLVED_TRANSACTION(7, "no producer committed or rolled back a transaction");

    private final int lane;
    private final String explanation;

    UndeliverableReason(int lane, String explanation) {
        this.lane = lane;
        this.explanation = explanation;
    }

    /** Refuses a label that no reason has. */
    public static UndeliverableReason labelled(String label) {
        return Arrays.stream(values())
                .filter(reason -> reason.label().equals(label))
                .findAny()
                .orElseThrow(() -> Refusal.precondition("no message is undeliverable for the reason '" + label
                        + "'; use one of "
                        + Arrays.stream(values())
                                .map(UndeliverableReason::label)
                                .toList()));
    }

    public static UndeliverableReason ofLane(int lane) {
        return Arrays.stream(values())
                .filter(reason -> reason.lane == lane)
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("the undeliverable store has no lane " + lane));
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String explanation() {
        return explanation;
    }

    public int lane() {
        return lane;
    }
}
