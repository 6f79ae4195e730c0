package dev.braidmq.engine.audit;

import dev.braidmq.engine.runtime.EngineClock;

/** What the log says of one client's connection. Of one that never got a session, such as a health probe, only an error. */
public final class ConnectionLog {

    private final EngineClock clock;
    private Actor client;
    private boolean isOpen;
    private long openedMillis;

    ConnectionLog(Actor stranger, EngineClock clock) {
        this.client = stranger;
        this.clock = clock;
    }

    public Origin origin() {
        return client.origin;
    }

    /** Says that the client has begun to use a session. Say it again if it gets another. */
    public void opened(Actor user, boolean tls) {
        openedMillis = isOpen ? openedMillis : clock.exactUptimeMillis();
        isOpen = true;
        client = user;
        client.did(Action.CONNECTION_OPEN.event().with("tls", tls));
    }

    /** Says that the broker has closed one of its channels for an error. */
    public void channelFailed(int number, String reason) {
        client.did(Action.CHANNEL_ERROR.event().with("channel", number).with("reason", reason));
    }

    /** Says that the broker has refused or detached a link of one of its channels. */
    public void linkFailed(int channel, String link, String reason) {
        client.did(Action.CHANNEL_ERROR
                .event()
                .with("channel", channel)
                .with("link", link)
                .with("reason", reason));
    }

    /** Says that the broker has cancelled a consumer that did not acknowledge in time. */
    public void consumerTimedOut(int channel, String tag, long timeoutMillis) {
        client.did(Action.CONSUMER_TIMEOUT
                .event()
                .with("channel", channel)
                .with("consumer", tag)
                .with("timeout_ms", timeoutMillis));
    }

    public void closed(String reason, boolean isError) {
        AuditEvent event = (isError ? Action.CONNECTION_ERROR : Action.CONNECTION_CLOSE)
                .event()
                .with("reason", reason);
        if (isOpen) {
            client.did(event.with("seconds", (clock.exactUptimeMillis() - openedMillis) / 1000));
        } else if (isError) {
            client.did(event);
        }
    }
}
