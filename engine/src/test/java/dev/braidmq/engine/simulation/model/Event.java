package dev.braidmq.engine.simulation.model;

/** Something that a client did or saw, or that the engine was seen to decide. Each family of operations has its own. */
public interface Event {
    /** Changes the model as the event should have changed the broker, or throws {@link Violation} if it cannot be. */
    void applyTo(Model model);

    /** Whether it has several effects that must survive together, which makes it worth aiming a crash at. */
    default boolean isCompound() {
        return false;
    }

    /** One whose effects an audit may not see, so that it may have survived a crash although the history forgets it. */
    interface Elusive extends Event {
        /** Has the model allow for both. */
        void mayHaveHappened(Model model);
    }
}
