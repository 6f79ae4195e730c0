package dev.braidmq.spring;

import dev.braidmq.Braid;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** An application's broker, which starts when a property or a bean first needs it. Any thread may call it. */
final class LazyBroker {
    private static final Logger LOG = LoggerFactory.getLogger(LazyBroker.class);
    private static final String DEFAULT_FOLDER = "./braid-data";

    private final Environment environment;

    /** Decided by the thread that starts the application, since another may be the first to need the broker. */
    private final boolean isInTest = TestFrameworks.areCalling();

    private @Nullable Braid braid;

    LazyBroker(Environment environment) {
        this.environment = environment;
    }

    synchronized Braid get() {
        if (braid == null) {
            braid = start();
        }
        return braid;
    }

    /** Returns one of {@code braid.settings}. */
    String setting(String name, String otherwise) {
        return settings().getOrDefault(name, otherwise);
    }

    /** It holds no lock meanwhile, since the handlers that it waits for may look properties up. */
    void close() {
        Braid started;
        synchronized (this) {
            started = braid;
        }
        if (started != null) {
            started.close();
        }
    }

    private Braid start() {
        Braid.Builder builder = Braid.builder().freePorts();
        Map<String, String> settings = settings();
        settings.forEach(builder::set);
        String folder = environment.getProperty("braid.data-dir", settings.getOrDefault("data-dir", ""));
        if (environment.getProperty("braid.temporary", Boolean.class, isInTest && folder.isEmpty())) {
            builder.temporaryDataDir();
            LOG.info("Braid's data is temporary, and is deleted when the application stops");
        } else {
            String kept = folder.isEmpty() ? DEFAULT_FOLDER : folder;
            builder.set("data-dir", kept);
            LOG.info("Braid keeps its data in {}", kept);
        }
        Braid started = builder.start();
        started.addresses().keySet().forEach(port -> LOG.info("Braid serves {} on {}", port, started.address(port)));
        return started;
    }

    /** A variable such as BRAID_SETTINGS_AMQP_PORT is bound with a dot for each underscore. */
    private Map<String, String> settings() {
        Map<String, String> settings = new HashMap<>();
        Binder.get(environment)
                .bind("braid.settings", Bindable.mapOf(String.class, String.class))
                .ifBound(bound -> bound.forEach((name, value) -> settings.putIfAbsent(name.replace('.', '-'), value)));
        return settings;
    }
}
