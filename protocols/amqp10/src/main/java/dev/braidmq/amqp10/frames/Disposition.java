package dev.braidmq.amqp10.frames;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.Kind;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a disposition.
 *
 * @param state null if there is none, or one that is unknown
 * @param failed like the next two, is of the outcome modified
 */
public record Disposition(
        boolean isOfReceiver,
        int first,
        int last,
        boolean settled,
        @Nullable Composite state,
        boolean failed,
        boolean undeliverableHere,
        Encoded annotations) {

    public static Disposition of(Frame frame) {
        Fields in = frame.fields();
        boolean isOfReceiver = in.required("role", Kind.BOOLEAN).isTrue();
        int first = (int) in.requiredUint("first");
        long given = in.uint("last");
        int last = given == Frames.ABSENT ? first : (int) given;
        boolean settled = in.flag("settled");
        Encoded encoded = in.next("state", Kind.DESCRIBED);
        Composite state = encoded.isNull() ? null : Composite.of(encoded);
        if (state != Composite.MODIFIED) {
            return new Disposition(isOfReceiver, first, last, settled, state, false, false, Encoded.NULL);
        }
        Fields how = new Fields(state, encoded);
        return new Disposition(
                isOfReceiver,
                first,
                last,
                settled,
                state,
                how.flag("delivery-failed"),
                how.flag("undeliverable-here"),
                how.next("message-annotations", Kind.MAP));
    }
}
