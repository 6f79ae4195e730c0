package dev.braidmq.engine.simulation.model;

/** The broker did what the model does not allow. */
public final class Violation extends AssertionError {
    public Violation(String message) {
        super(message);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    public static void require(boolean condition, String format, Object... arguments) {
        if (!condition) {
            throw new Violation(format.formatted(arguments));
        }
    }
}
