package dev.braidmq.net;

/** Something that is read from outside the broker, and read again while it runs. Both methods may block. */
public interface Renewable {
    /** Reads it again if that is due. It is called about once a second. */
    void poll();

    /** Reads it again now, since an operator has asked. */
    void renew();
}
