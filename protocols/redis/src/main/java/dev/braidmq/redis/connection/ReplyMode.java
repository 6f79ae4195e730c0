package dev.braidmq.redis.connection;

/** Which of a client's requests are answered, as it has said with CLIENT REPLY. */
public final class ReplyMode {
    private boolean off;
    private boolean skipsNext;
    private boolean silent;

    /** Whether the request at hand gets no reply. */
    public boolean isSilent() {
        return silent;
    }

    /** Holds for the request at hand too. */
    public void turnOn() {
        off = false;
        skipsNext = false;
        silent = false;
    }

    public void turnOff() {
        off = true;
    }

    public void skipNext() {
        skipsNext = true;
    }

    /** Hears of each request once, however often it is then run. */
    void beginRequest() {
        silent = off || skipsNext;
        skipsNext = false;
    }
}
