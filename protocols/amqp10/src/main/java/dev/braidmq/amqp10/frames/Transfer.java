package dev.braidmq.amqp10.frames;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.Kind;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a transfer. A number that was left out is {@link Frames#ABSENT}.
 *
 * @param settled null if it was left out
 * @param settlesSecond whether it asks the receiver to settle only after the sender has
 */
public record Transfer(
        long handle,
        long deliveryId,
        Encoded tag,
        long format,
        @Nullable Boolean settled,
        boolean more,
        boolean settlesSecond,
        boolean aborted) {

    public static Transfer of(Frame frame) {
        Fields in = frame.fields();
        long handle = in.requiredUint("handle");
        long deliveryId = in.uint("delivery-id");
        Encoded tag = in.next("delivery-tag", Kind.BINARY);
        long format = in.uint("message-format");
        Encoded settled = in.next("settled", Kind.BOOLEAN);
        boolean more = in.flag("more");
        Encoded mode = in.next("rcv-settle-mode", Kind.UBYTE);
        in.next();
        in.flag("resume");
        return new Transfer(
                handle,
                deliveryId,
                tag,
                format,
                settled.isNull() ? null : settled.isTrue(),
                more,
                !mode.isNull() && mode.number() != 0,
                in.flag("aborted"));
    }

    public boolean isSettled() {
        return settled != null && settled;
    }
}
