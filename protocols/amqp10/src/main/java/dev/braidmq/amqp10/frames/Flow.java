package dev.braidmq.amqp10.frames;

/** The fields of a flow. A number that is left out is {@link Frames#ABSENT}. */
public record Flow(
        long nextIncomingId,
        long incomingWindow,
        long nextOutgoingId,
        long handle,
        long deliveryCount,
        long linkCredit,
        long available,
        boolean drain,
        boolean echo) {

    public static Flow of(Frame frame) {
        Fields in = frame.fields();
        long nextIncomingId = in.uint("next-incoming-id");
        long incomingWindow = in.requiredUint("incoming-window");
        long nextOutgoingId = in.requiredUint("next-outgoing-id");
        in.requiredUint("outgoing-window");
        return new Flow(
                nextIncomingId,
                incomingWindow,
                nextOutgoingId,
                in.uint("handle"),
                in.uint("delivery-count"),
                in.uint("link-credit"),
                in.uint("available"),
                in.flag("drain"),
                in.flag("echo"));
    }
}
