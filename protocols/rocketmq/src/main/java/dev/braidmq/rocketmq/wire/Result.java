package dev.braidmq.rocketmq.wire;

/** What a response says of its request. */
public enum Result {
    OK(0),
    ERROR(1),
    UNSUPPORTED(3),
    BAD_MESSAGE(13),
    UNAVAILABLE(14),
    FORBIDDEN(16),
    NO_TOPIC(17),
    NOTHING_NEW(19),
    ALL_FILTERED(20),
    OFFSET_MOVED(21),
    NOT_FOUND(22),
    BAD_SUBSCRIPTION(23),
    NO_SUBSCRIPTION(24),
    NO_GROUP(26),
    CONSUMER_OFFLINE(206),
    NO_MESSAGE(208),
    POLL_ENDED(210),
    ILLEGAL(604),
    GO_AWAY(1500);

    public final int code;

    Result(int code) {
        this.code = code;
    }
}
