package dev.braidmq.broker.protocol;

import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.SettingTable;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.engine.session.PropertyTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The protocols that a broker speaks, in the order in which their ports are opened and shown. Immutable. */
public final class Protocols {
    private final List<ProtocolDescriptor> all;
    private final List<Listener> listeners;
    private final SettingTable settings;

    private Protocols(List<ProtocolDescriptor> all) {
        List<Listener> listeners = new ArrayList<>();
        List<Setting> settings = new ArrayList<>();
        for (ProtocolDescriptor protocol : all) {
            for (Listener listener : protocol.listeners()) {
                listeners.add(listener);
                settings.add(listener.port());
            }
            settings.addAll(protocol.settings());
        }
        this.all = all;
        this.listeners = List.copyOf(listeners);
        this.settings = new SettingTable(settings);
    }

    public static Protocols of(ProtocolDescriptor... descriptors) {
        return new Protocols(List.of(descriptors));
    }

    /** Returns these with one more, which takes the place of any that has its name. */
    public Protocols with(ProtocolDescriptor descriptor) {
        Map<String, ProtocolDescriptor> byName = new LinkedHashMap<>();
        all.forEach(protocol -> byName.put(protocol.name(), protocol));
        byName.put(descriptor.name(), descriptor);
        return new Protocols(List.copyOf(byName.values()));
    }

    public List<ProtocolDescriptor> all() {
        return all;
    }

    public Optional<ProtocolDescriptor> named(String name) {
        return all.stream().filter(protocol -> protocol.name().equals(name)).findAny();
    }

    public List<Listener> listeners() {
        return listeners;
    }

    /** Returns every setting of a broker that speaks these. */
    public SettingTable settings() {
        return settings;
    }

    /** Returns the form in which tools read and write the properties of messages. */
    public PropertyTable propertyTable() {
        return all.stream()
                .flatMap(protocol -> protocol.propertyTable().stream())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("no protocol gives a property table; add one that does"));
    }

    /** Asks each to {@link ProtocolDescriptor#prepare}, and returns all their tasks as one. */
    public StartupTask prepare(Settings values) throws StartupException {
        List<StartupTask> tasks = new ArrayList<>();
        for (ProtocolDescriptor protocol : all) {
            tasks.add(protocol.prepare(values));
        }
        return engine -> {
            for (StartupTask task : tasks) {
                task.run(engine);
            }
        };
    }
}
