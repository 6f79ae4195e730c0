package dev.braidmq.broker.protocol;

import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.engine.session.PropertyTable;
import java.util.List;
import java.util.Optional;

/**
 * All that the rest of Braid knows of a protocol. Flags, help, ports, a cluster's forwarding, the status, the metrics and
 * the console follow from it. A descriptor holds no state, since several brokers may share it.
 */
public interface ProtocolDescriptor {
    /** Returns its name in lower case. Its main listener has that name, and so do its sessions in the status and metrics. */
    String name();

    /** Returns its name as people write it. */
    String label();

    /** Returns what a list of connections shows, which may add a version. */
    default String connectionLabel() {
        return label();
    }

    /** Returns its ports, the main one first. Each brings its own setting. */
    List<Listener> listeners();

    /** Returns whose ports it is served on, if it has none of its own. */
    default Optional<SharedPorts> sharedPorts() {
        return Optional.empty();
    }

    /** Returns its other settings. */
    default List<Setting> settings() {
        return List.of();
    }

    /** Tells the engine what it must know of the protocol, even if the ports are off: the log may hold its messages. */
    default void configure(EngineSetup engine, Settings settings) {}

    /** Returns the form in which tools read and write the properties of all messages. One protocol gives it. */
    default Optional<PropertyTable> propertyTable() {
        return Optional.empty();
    }

    /** Reads the files that the settings name, so that a mistake in them shows before the data folder is touched. */
    default StartupTask prepare(Settings settings) throws StartupException {
        return engine -> {};
    }

    /** Begins to serve an engine. A single node calls it once, and a cluster's node each time that it becomes leader. */
    ProtocolService open(ProtocolContext context);
}
