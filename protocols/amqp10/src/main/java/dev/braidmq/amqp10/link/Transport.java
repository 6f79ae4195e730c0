package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.net.Connection;
import dev.braidmq.net.Outbox;
import java.util.concurrent.CompletableFuture;

/** What sessions and links need of their connection. */
public interface Transport {
    Outbox outbox();

    /** Whether the client may be given a delivery now. Where it lacks only room, {@link LinkSessions#roomMade} follows. */
    boolean takesDeliveries();

    boolean hasHungUp();

    void pause(Connection.Pause reason);

    void resume(Connection.Pause reason);

    /** Runs a task once, when the log next makes progress or the free space has been looked at. */
    void atProgress(Runnable task);

    /** Runs a task once the engine has finished what it is in the middle of. */
    void later(Runnable task);

    /** Replaces the connection's token. If the new one is refused, the connection is closed before this completes. */
    CompletableFuture<Void> renewToken(String token);

    void closeWith(ProtocolError error);

    /** Closes for something that has gone wrong on the broker's side. */
    void failed(Exception cause);
}
