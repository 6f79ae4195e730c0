package dev.braidmq.nsq;

/** A client's mistake, or the broker's refusal, which is sent as an error frame before the connection closes. */
final class NsqException extends RuntimeException {
    static final String INVALID = "E_INVALID";
    static final String BAD_BODY = "E_BAD_BODY";
    static final String BAD_MESSAGE = "E_BAD_MESSAGE";
    static final String UNAUTHORIZED = "E_UNAUTHORIZED";

    final String code;

    NsqException(String code, String explanation) {
        super(code + " " + explanation, null, false, false);
        this.code = code;
    }

    static NsqException invalid(String explanation) {
        return new NsqException(INVALID, explanation);
    }

    String text() {
        return String.valueOf(getMessage());
    }
}
