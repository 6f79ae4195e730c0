package dev.braidmq.broker.protocol;

import dev.braidmq.broker.config.StartupException;
import dev.braidmq.engine.Engine;

/** Work that runs on the engine thread once the engine has started, before any client is served. */
public interface StartupTask {
    void run(Engine engine) throws StartupException;
}
