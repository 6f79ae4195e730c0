package dev.braidmq.engine.runtime;

/** A feature that the engine is given from outside. With one, a test of upgrades stands in for a later release. */
public interface ExtraFeature extends DurableState {
    /** The engine has begun an epoch, so the feature may record changes and run tasks. */
    void start(Recorder recorder, Scheduler scheduler);
}
