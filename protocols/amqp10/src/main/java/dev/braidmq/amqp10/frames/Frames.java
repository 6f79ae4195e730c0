package dev.braidmq.amqp10.frames;

/**
 * The numbers of the framing layer.
 *
 * <pre>
 * | size: 4 | offset of the body, in fours: 1 | type: 1 | channel: 2 | extension | performative | payload |
 * </pre>
 */
public final class Frames {
    /** "AMQP" and then 3, 1, 0, 0. */
    public static final long SASL_HEADER = 0x414D_5150_0301_0000L;

    /** "AMQP" and then 0, 1, 0, 0. */
    public static final long AMQP_HEADER = 0x414D_5150_0001_0000L;

    public static final int HEAD_BYTES = 8;
    public static final int MIN_FRAME_BYTES = 512;
    public static final int MAX_FRAME_BYTES = 128 << 10;

    public static final int AMQP = 0;
    public static final int SASL = 1;

    public static final long MAX_UINT = 0xFFFF_FFFFL;

    /** Stands for an unsigned field that was left out. */
    public static final long ABSENT = -1;

    private Frames() {}
}
