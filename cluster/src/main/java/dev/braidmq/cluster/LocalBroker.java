package dev.braidmq.cluster;

import dev.braidmq.store.log.LogPosition;
import java.io.IOException;
import java.util.concurrent.ThreadFactory;

/** The broker, as a node needs it. */
public interface LocalBroker {
    /** Recovers a single node's data, by a single node's rules, and returns where its log ends. */
    LogPosition recoverSingleNode() throws IOException;

    /** Opens the data folder with an engine that follows. */
    ReplicatedEngine openEngine() throws IOException;

    /** Returns its use of memory, disk and the like, for another node to show. It blocks, and any thread may call it. */
    byte[] figures() throws IOException;

    ThreadFactory threads(String name);

    /** The node cannot go on, and the process must stop. Any thread may call it. */
    void failed(Throwable cause);
}
