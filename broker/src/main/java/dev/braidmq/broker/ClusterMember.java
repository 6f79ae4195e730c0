package dev.braidmq.broker;

import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.broker.protocol.LogFeed;
import dev.braidmq.broker.protocol.Protocols;
import dev.braidmq.broker.protocol.StartupTask;
import dev.braidmq.net.Network;
import dev.braidmq.store.disk.Disk;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The part of a broker that makes it a node of a cluster. It opens the engines and the ports itself. */
public interface ClusterMember {
    /** Locks the data folder, and makes the member. */
    interface Opener {
        ClusterMember open(Parts parts) throws StartupException;
    }

    /**
     * What a broker has made before it knows whether it is in a cluster.
     *
     * @param onFailure stops the broker for a fatal error
     */
    record Parts(
            Protocols protocols,
            Settings settings,
            StartupTask startupTask,
            Engines engines,
            Workers workers,
            Network network,
            Listeners listeners,
            Renewals renewals,
            LogFeed log,
            Consumer<Throwable> onFailure) {}

    /** Returns the data folder, which the broker closes last of all. */
    Disk disk();

    /** Opens every port. They stay open whoever leads. */
    void start() throws StartupException;

    /** Goes on serving its ports until the clients that were sent to this node can have heard of another. It blocks. */
    void drain(BooleanSupplier hasFailed);

    /** Stops, and hands over the lead first if the stop is orderly. */
    void close(boolean isOrderly);
}
