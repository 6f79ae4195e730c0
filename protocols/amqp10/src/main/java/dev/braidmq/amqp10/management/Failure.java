package dev.braidmq.amqp10.management;

import dev.braidmq.engine.value.Refusal;
import java.util.function.Supplier;

/** A request is answered with a status code that is an error, and the message. */
final class Failure extends RuntimeException {
    static final int BAD_REQUEST = 400;
    static final int FORBIDDEN = 403;
    static final int NOT_FOUND = 404;
    static final int CONFLICT = 409;
    static final int UNAVAILABLE = 503;

    private final int status;

    Failure(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    static Failure badRequest(String message) {
        return new Failure(BAD_REQUEST, message);
    }

    /** Runs a command, and gives a refusal of one kind a status code of its own. */
    static <T> T where(Refusal.Kind kind, int status, Supplier<T> command) {
        try {
            return command.get();
        } catch (Refusal refusal) {
            throw refusal.kind() == kind ? new Failure(status, refusal.text()) : refusal;
        }
    }

    /** Gives any other refusal its status code. That for want of a right has none, and is thrown again. */
    static Failure of(Refusal refusal) {
        return switch (refusal.kind()) {
            case ACCESS_REFUSED -> throw refusal;
            case LIMIT_REACHED -> new Failure(FORBIDDEN, refusal.text());
            case NO_MEMORY, NO_SPACE -> new Failure(UNAVAILABLE, refusal.text());
            default -> badRequest(refusal.text());
        };
    }

    Response toResponse() {
        return new Response(status, out -> out.string(String.valueOf(getMessage())));
    }
}
