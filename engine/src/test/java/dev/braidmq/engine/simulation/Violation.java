package dev.braidmq.engine.simulation;

/** The broker did what the model does not allow. */
final class Violation extends AssertionError {
    Violation(String message) {
        super(message);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    static void require(boolean condition, String format, Object... arguments) {
        if (!condition) {
            throw new Violation(format.formatted(arguments));
        }
    }
}
